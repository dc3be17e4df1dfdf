"""The learners: the four of the paper (`structure`, then `em`) and the default (`pooled`), behind `learners`."""
