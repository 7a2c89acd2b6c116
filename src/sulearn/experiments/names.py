"""How the built-in methods are presented. Any other goes by its name in the config."""

DISPLAY_NAMES = {
    "pair-likelihood": "Pair likelihood",
    "pair-likelihood-linear": "Pair likelihood (linear)",
    "pair-likelihood-given-classes": "Pair likelihood",  # its mark tells it apart
    "su-squared": "SU squared",
    "su-double-hinge": "SU double hinge",
    "su-double-hinge-as-published": "SU hinge as published",
    "su-logistic": "SU logistic",
    "su-squared-true-prior": "SU squared, true prior",
    "km1": "KM1",
    "km2": "KM2",
    "kmeans": "k-means",
    "itml": "ITML",
    "seraph": "SERAPH",
    "3smic": "3SMIC",
    "dimc": "DIMC",
    "imsat": "IMSAT",
    "cop-kmeans": "COP-k-means",
    "pck-means": "PCK-means",
    "mpck-means": "MPCK-means",
    "constrained-spectral": "Constrained spectral",
    "constrained-mixture": "Constrained mixture",
    "rca": "RCA",
    "kernel-cca": "Kernel CCA",
    "sd": "SD",
    "du": "DU",
    "sdu": "SDU",
    "sconf": "Sconf",
    "su-corrected": "Corrected SU",
    "su-kernel": "Kernel SU",
    "nsu": "nSU",
    "cips": "CIPS",
    "mcl": "MCL",
    "spherepair": "SpherePair",
    "chosen-questions": "Pair likelihood (chosen)",
    "random-questions": "Pair likelihood (random)",
    "explore-consolidate": "Explore and Consolidate",
    "npu": "NPU",
    "cobras": "COBRAS",
    "margin-sampling": "Margin sampling",
    "labels-random": "Labels (random)",
    "labels-chosen": "Labels (chosen)",
    "majority": "Largest class",
    "supervised": "Supervised logistic",
    "supervised-rbf": "Supervised RBF",
    "supervised-boosting": "Supervised boosting",
}

# What an experiment is about, unless it says otherwise or has one method of a user's.
DEFAULT_SUBJECT = ["chosen-questions", "pair-likelihood"]
# A method's version that is told the number of classes, as most of its peers are.
GIVEN_CLASSES = {"pair-likelihood": "pair-likelihood-given-classes"}
# A method with a part taken away, or with more to go on, is no peer of the method itself.
RELATIVES = dict.fromkeys(
    DEFAULT_SUBJECT,
    (*DEFAULT_SUBJECT, *GIVEN_CLASSES.values(), "pair-likelihood-linear", "random-questions"),
)
# What a reader of a method's scores must know.
DISCLOSURES = dict.fromkeys(
    DEFAULT_SUBJECT,
    "Pair likelihood is sulearn's own method. It was developed on the built-in data sets, which "
    "favours it on them. The exception is cc18: version 0.3.0's failures there prompted a "
    "redesign, which was tuned on other tables, though a prototype was tried on cc18 once.",
)
