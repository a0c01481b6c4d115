# Reproduces the reference figures in docs/method.md: accuracy 0.9912 on train and 0.9825 on test.
title: Breast cancer, the textbook procedure
seed: 42
data:
  builtin: breast_cancer
  target: target
  positive_class: malignant
split:
  method: random  # scikit-learn's plain train_test_split
  test_size: 0.2
model:
  alpha: 0
  learning_rate: 0.5
  epochs: 2500
  init_seed: 3
cross_validation: {folds: 10, shuffle: false, metric: accuracy}
tuning:
  calls: 30
  space: {alpha: [1e-5, 10], learning_rate: [1e-5, 1]}
  refit: false  # the search is advice; the model keeps the settings above
output:
  directory: ../reports/reference
