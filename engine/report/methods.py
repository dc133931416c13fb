"""A methods paragraph for a paper, written from the stored run."""

from ..analysis.effects import Effects
from ..fitted import Fitted, Model

SONAR_PAPER = (
    "Zhu, H., Caspers, P., Morris, J. S., Wu, X. and Müller, R. (2018). A unified analysis of structured "
    "sonar-terrain data using Bayesian functional mixed models. Technometrics 60(1). "
    "doi:10.1080/00401706.2016.1274681"
)
SELECTION_PAPER = (
    "Zhu, H., Vannucci, M. and Cox, D. D. (2010). A Bayesian hierarchical model for classification with "
    "selection of functional predictors. Biometrics 66(2)."
)
RANDOM_EFFECTS = {"group": "group", "footprint": "footprint", "footprint_channel": "footprint by channel"}


def listed(names: tuple[str, ...] | list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def describe_data(model: Fitted) -> str:
    data = model.data
    channels = (
        f" on {len(data.channels)} channels ({listed(data.channels)})" if len(data.channels) > 1 else ""
    )
    return (
        f"The data were {data.echoes:,} echoes{channels} from {len(data.footprints):,} footprints of "
        f"{listed(model.terrains)}."
    )


def describe_mixed_model(model: Model) -> str:
    fit, convergence = model.fit, model.fit.convergence
    family = "robust (Laplace)" if fit.family == "robust" else "Gaussian"
    random = [RANDOM_EFFECTS[name] for name in fit.components if name in RANDOM_EFFECTS]
    covariates = list(dict.fromkeys(covariate.column for covariate in fit.design.covariates))
    form = (
        "as published"
        if fit.preset == "published"
        else "extended by sonargui with a mean for each terrain and channel, and variances for each terrain"
    )
    mixing = (
        f" (worst R-hat {convergence.worst_rhat:.3f}, "
        f"lowest bulk effective sample size {convergence.lowest_ess:.0f})"
    )
    return (
        f"We fitted the {family} wavelet functional mixed model of Zhu et al. (2018), {form}, using the "
        f"{fit.basis.wavelet} wavelet with {fit.basis.levels} levels"
        + (", rotated so that no function joins the two ends of the echo. " if fit.basis.ends_apart else ". ")
        + (f"It had random effects for {listed(random)}. " if random else "It had no random effects. ")
        + (f"It allowed for {listed(covariates)}. " if covariates else "")
        + f"Each of {len(fit.posterior['effects'])} chains made {convergence.sweeps:,} sweeps, and "
        f"{fit.draws:,} draws were kept. The run {'converged' if model.converged else 'did not converge'}"
        f"{mixing if convergence.mixing else ''}."
    )


def describe_bands(model: Model, effects: Effects) -> str:
    level, echoes = f"{effects.level * 100:g}%", model.settings.echoes
    if effects.resampled_units:
        robust = "Huber estimates of the wavelet coefficients of footprints' median curves"
        bands = (
            f"Simultaneous {level} bands and their scores (SimBaS, whose minimum is the GBPV) came from "
            f"sonargui's studentised wild bootstrap ({model.settings.inference.resamples:,} resamples of "
            f"{effects.resampled_units}) of {robust if effects.typical else 'the footprint mean curves'}, "
            "not from the posterior."
        )
    else:
        bands = f"Simultaneous {level} credible bands, SimBaS and GBPV came from the posterior draws."
    ranges = f" Ranges assume {echoes.medium} at {echoes.temperature:g} °C." if effects.metres_per_x else ""
    return f"{bands} Each band holds along its whole curve, with no adjustment between curves.{ranges}"


def describe_software(model: Fitted) -> str:
    others = [f"{name} {version}" for name, version in model.versions.items() if name != "sonargui"]
    return (
        f"Classification was validated in {len(set(model.validation.folds.tolist()))} folds, holding out "
        f"{model.validation.held_out}. The analysis used sonargui {model.versions['sonargui']} with seed "
        f"{model.settings.seed} ({', '.join(others)})."
    )
