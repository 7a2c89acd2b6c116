"""What the user asks of a fit, and the combinations that make no sense."""

from collections.abc import Sequence
from dataclasses import dataclass

from sulearn.errors import UnusableDataError
from sulearn.risk import MIN_DISTANCE_FROM_HALF
from sulearn.supervision import Supervision
from sulearn.tabular.columns.ids import UNKNOWN, IdIndex
from sulearn.tabular.spelling import quote

DEFAULT_METHOD = "pair-likelihood"


@dataclass(frozen=True)
class Request:
    """The options of ``sulearn fit`` that bear on learning.

    Attributes
    ----------
    n_classes : None to find the number
    prior : the known share of label 1
    positive_examples : the ids of items whose class gets label 1
    check : whether to report on the held-out pairs
    trust : the person who is the reference
    """

    method: str = DEFAULT_METHOD
    n_classes: int | None = None
    prior: float | None = None
    positive_examples: Sequence[str] = ()
    pairing: str = "auto"
    check: bool = False
    trust: str | None = None

    def __post_init__(self) -> None:
        if self.two_class_option and self.n_classes not in (None, 2):
            raise ValueError(
                f"{self.two_class_option} is for two classes, but --classes is {self.n_classes}. "
                "Leave one out."
            )
        if self.uses_su_loss and self.pairing not in ("auto", "matched"):
            raise ValueError(
                f"{self.method} learns from the larger class being commoner in pairs than in the "
                f"items, which {self.pairing} pairs don't show. Use the default method."
            )
        if self.prior is not None:
            self.check_share(self.prior)

    @property
    def uses_su_loss(self) -> bool:
        return self.method != DEFAULT_METHOD

    @property
    def two_class_option(self) -> str | None:
        """An option that was given, and that makes sense only for two classes."""
        if self.uses_su_loss:
            return f"--method {self.method}"
        return None if self.prior is None else "--prior"

    def check_share(self, share: float) -> None:
        """Refuse a share of label 1 for which the method is undefined."""
        if self.uses_su_loss and abs(share - 0.5) < MIN_DISTANCE_FROM_HALF:
            raise UnusableDataError(
                f"{self.method} is undefined for classes of equal size, and the share of one is "
                f"{share:.3f}. Use the default method."
            )

    def add_examples(self, known: Supervision, index: IdIndex) -> Supervision:
        """Return ``known`` with each positive example labelled 1, if the method can use it."""
        if self.uses_su_loss:
            known.check_kinds({"same"}, self.method)
        if known.labels and (self.prior or self.positive_examples):
            raise ValueError(
                f"{'--prior' if self.prior else '--positive-example'} is about label 1, but "
                "--labels, or a file of piles beside the pairs, names the classes. Leave one out."
            )
        if not self.positive_examples:
            return known
        positions = index.find([example.strip() for example in self.positive_examples])
        for example, position in zip(self.positive_examples, positions, strict=True):
            if position == UNKNOWN:
                raise ValueError(
                    f"The positive example {quote(example)} is not in {index.source}, whose ids "
                    f"look like {quote(index.ids[0])}."
                )
        return known.replace(labels=dict.fromkeys(positions.tolist(), 1))
