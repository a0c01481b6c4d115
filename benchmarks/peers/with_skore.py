"""skore's cross-validation report on ten folds: its metrics, curves and checks. `script DATA.csv TARGET OUT_DIR`"""

import sys
from pathlib import Path

import skore
from plain_model import linear_model, read

path, target, out = sys.argv[1], sys.argv[2], Path(sys.argv[3])
X, y, has_classes = read(path, target)
report = skore.evaluate(linear_model(has_classes), X, y, splitter=10)
(out / "metrics.html").write_text(report.metrics.summarize().frame().to_html())
(out / "checks.html").write_text(report.checks.summarize().frame().to_html())
for name in ("roc", "precision_recall", "confusion_matrix") if has_classes else ("prediction_error",):
    getattr(report.metrics, name)().plot().savefig(out / f"{name}.png")
