"""`reportgen run`: one audit that has all the workers to itself, or a batch."""

from argparse import Namespace

from reportgen.commands.exits import Exit
from reportgen.commands.options import load_job
from reportgen.config.loading import name_of
from reportgen.errors import InputError
from reportgen.progress import Progress


def run(options: Namespace) -> Exit:
    if len(options.sources) > 1:
        from reportgen.commands.batch import run_batch

        return run_batch(options)

    source = options.sources[0]
    try:
        job = load_job(source, options)  # a config error is told before anything slow is imported
    except InputError as error:
        if not options.send:
            raise
        from reportgen.commands.handover import refused

        return refused(source, name_of(source), error, options, in_batch=False).code
    from reportgen.commands.handover import Handover
    from reportgen.producing import produce_in_parallel

    handover = Handover(job, options.send, options.quiet, in_batch=False)
    return handover.finish(lambda: produce_in_parallel(job, handover.begin(), Progress(job.name, options.quiet))).code
