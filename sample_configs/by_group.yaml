# A split by group: will the model work on pumps that it has never seen?
# All inspections of a pump stay on one side, in the split and in the folds, and count as one in the intervals.
title: Pump failures, on new pumps
data:
  path: pumps.csv  # made up: random numbers, not real inspections
  target: failed
  group: pump
  drop: [inspected]
output:
  directory: ../reports/by_group
