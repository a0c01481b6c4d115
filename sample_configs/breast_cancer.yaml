# The README's example: built-in data, and a search of both the penalty and the learning rate.
title: Breast cancer diagnosis
data:
  builtin: breast_cancer  # Wolberg, Street and Mangasarian's Wisconsin data, as shipped with scikit-learn
  target: target
  positive_class: malignant
cross_validation:
  folds: 10
tuning:
  calls: 30
  space:
    alpha: [1e-5, 10]
    learning_rate: [1e-5, 1]
output:
  directory: ../reports/breast_cancer
