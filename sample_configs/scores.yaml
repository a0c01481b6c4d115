# A lender's model, audited by its scores alone. The loans are simulated, and their scores overstate the risk of women.
title: Validation of the default model
data:
  path: loans.csv
  target: defaulted
  id: loan
  time: granted
  subgroups: [sex, {column: age, bins: [30, 50]}]
model:
  scores: pd_score
  threshold: 0.15   # an application is declined from this score on
report:
  notes: Loans of 2023 and 2024, with their defaults within twelve months.
  sign_off: [Model owner, Validator]
