"""Each table of the manual's page on performance, as a function of the bench and the options."""

from tables import python, set_up, spiking, steps, studies

TABLES = {
    table.__name__: table
    for table in (
        set_up.first,
        set_up.scripts,
        set_up.growth,
        set_up.pointers,
        steps.steps,
        steps.generated,
        steps.cores,
        steps.portable,
        python.plant,
        python.spaun,
        spiking.spiking,
        studies.sweeps,
        studies.study,
    )
}
