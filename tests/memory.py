import gc
import tracemalloc


def peak_bytes(work):
    """The most memory that `work()` holds at once. It runs twice, so that imports, kernels and caches do not count."""
    work()
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
