"""The family of the scorers of tags, and the step from their signals to log odds."""

from typing import Any

import tensorflow as tf
from keras import ops

from keras_models.scoring import Features, Scorer
from keras_models.tags.posts import Known
from keras_models.tags.settings import TaggerSettings
from keras_models.tags.tables import Tables

USES = "prior"
"""The feature that says how common each tag is."""
_UNITS = 12
_GIVEN = 0.25  # What the first signal is worth where there are too few posts to tell.
_FURTHEST = 8.0  # In standard deviations. The network has not seen what lies beyond.


class TagScorer(Scorer):
    """`score = f(signals, uses) − f(usual signals, uses)`, where `f` is a small network.

    A signal is a number for each post and tag, such as a cosine or a log share. What it is worth
    depends on the tag's `uses`: a name counts for much where there are few posts to learn from.
    A score of 0 is what a tag gets from this scorer in a post that has nothing to do with it.

    A subclass says in `learn` what to keep of the training posts, and in `signals` how to read it.
    """

    first_weight = None
    signal_count = 1

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        width = self.signal_count + 1
        self.usual = self.add_weight([width], "zeros", trainable=False, name="usual")
        self.spread = self.add_weight([width], "ones", trainable=False, name="spread")
        # One matrix has the first layer and its bias, since each variable slows the tracing.
        self.hidden = self.add_weight([width + 2, _UNITS], "glorot_uniform", name="hidden")
        self.merge = self.add_weight([_UNITS], "zeros", name="merge")
        self.direct = self.add_weight([], "zeros", name="direct")
        self.built = True

    def learn(self, known: Known, settings: TaggerSettings) -> Tables:
        raise NotImplementedError

    def signals(self, features: dict[str, Any], tables: Tables) -> list[tf.Tensor]:
        """`signal_count` signals, each `[batch, tags]` or `[tags]`, the most telling first.

        `features` has the featuriser's, and the `signals` of the scorers that come before this
        one in the alphabet.
        """
        raise NotImplementedError

    def read(self, features: dict[str, Any], tables: Tables) -> tf.Tensor:
        """What `call` takes, `[batch, tags, signals + 1]`. The last is the best rival's first."""
        signals = self.signals(features, tables)
        zeros, is_of_post = tf.zeros_like(features["described"]), signals[0].shape.rank != 1
        # A rival that is the same for all posts would teach the network only which fold it is in.
        rival = tf.reduce_max(signals[0], axis=-1, keepdims=True) if is_of_post else zeros
        return tf.stack([signal + zeros for signal in (*signals, rival)], axis=-1)

    def call(self, features: Features, training: bool = False) -> tf.Tensor:
        signals = ops.clip((features[self.name] - self.usual) / self.spread, -_FURTHEST, _FURTHEST)
        hidden = ops.convert_to_tensor(self.hidden)
        usual = features[USES][..., :1] * hidden[-2] + hidden[-1]
        change = ops.relu(ops.matmul(signals, hidden[:-2]) + usual) - ops.relu(usual)
        return ops.sum(change * self.merge, axis=-1) + signals[..., 0] * (_GIVEN + self.direct)
