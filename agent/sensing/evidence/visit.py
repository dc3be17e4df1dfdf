"""The earlier name of `accumulator`, until `Subject` uses `Recogniser`."""

from agent.sensing.evidence.accumulator import Evidence as Evidence
