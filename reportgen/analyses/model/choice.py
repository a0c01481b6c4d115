"""Which of our own models is audited, by `model.algorithm`."""

from reportgen.analyses.model.comparison import Comparison
from reportgen.analyses.model.evaluation import Evaluation
from reportgen.analyses.model.rival import compare
from reportgen.config.schema import Algorithm
from reportgen.models.suite import SuiteMember, is_affordable


def chosen_member(l1: Evaluation, comparison: Comparison) -> SuiteMember | None:
    """None stands for the L1 model."""
    config, task = l1.experiment.config, l1.experiment.task
    if config.model.algorithm == "l1":
        return None
    if config.model.algorithm != "best":
        return SuiteMember(Algorithm(name=config.model.algorithm, params=config.model.params), config.seed)
    if l1.cross_validation is None:
        return None
    gains = {}
    for algorithm, held in comparison.held_out:
        member = SuiteMember(algorithm, config.seed)
        usable = member.traits.has_probabilities and is_affordable(algorithm.name, len(l1.experiment.dataset.train))
        if usable and (rival := compare(task.lead, l1.cross_validation.predictions, algorithm.name, held)):
            gains[member] = rival.gain.value
    return max((member for member, gain in gains.items() if gain > 0), key=gains.__getitem__, default=None)
