# A split by time: will the model work next month?
# The latest inspections are the test set, and each fold fits on the past only.
title: Pump failures, in later months
data:
  path: pumps.csv  # made up: random numbers, not real inspections
  target: failed
  time: inspected
  drop: [pump]
output:
  directory: ../reports/by_time
