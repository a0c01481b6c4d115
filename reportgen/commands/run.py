"""`reportgen run`: one audit that has all the workers to itself, or a batch."""

from argparse import Namespace

from reportgen.commands.exits import Exit
from reportgen.commands.options import load_job
from reportgen.progress import Progress


def run(options: Namespace) -> Exit:
    if len(options.sources) > 1:
        from reportgen.commands.batch import run_batch

        return run_batch(options)

    job = load_job(options.sources[0], options)  # a config error is told before anything slow is imported
    from reportgen.commands.handover import Handover
    from reportgen.producing import produce_in_parallel

    handover = Handover(job, options.send, options.quiet, in_batch=False)
    return handover.finish(lambda: produce_in_parallel(job, handover.begin(), Progress(job.name, options.quiet))).code
