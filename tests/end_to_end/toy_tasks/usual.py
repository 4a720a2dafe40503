"""A whole task in one module. Of the words in its settings, it gives a tag the usual one."""

import os
from collections import Counter, defaultdict

from pydantic import BaseModel

from components.evaluator.exam import Exam
from components.example_gen.test_set import TestSet
from components.task import Floor, Metric, Task
from corpora.read import read_questions
from corpora.storage import write_json


class Settings(BaseModel):
    words: list[str] = []


def run_fn(fn_args):
    import tensorflow as tf

    from components.trainer.job import CannotKeepWeights, Job
    from serving.export import save

    with Job.from_fn_args(fn_args) as job:
        if job.keeps_weights:
            raise CannotKeepWeights("it is all one table")
        counts = defaultdict(Counter)
        for post in (post for shard in job.corpus.read() for post in shard.posts()):
            for tag in post.tags:
                counts[tag].update(set(post.text.split()) & set(job.settings["words"]))
        module = tf.Module()
        module.tags = tf.Variable(list(counts))
        module.words = tf.Variable(
            [max(seen, key=seen.get, default="") for seen in counts.values()]
        )

        @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="context")])
        def usual(context):
            return {"word": tf.gather(module.words, tf.argmax(context[:, None] == module.tags, 1))}

        warmup = {"serving_default": {"context": [""]}}
        save(module, {"serving_default": usual}, job.model_dir, "usual", warmup)
        write_json(
            os.path.join(job.details_dir, "summary.json"), {"figures": {"tags": len(counts)}}
        )


def as_example(question):
    return {"context": question.context[0], "answer": question.answer}


class Asked(TestSet):
    def hold_out(self, so_far):
        return so_far._replace(method=so_far.method or "question files")

    def examples(self):
        return map(as_example, self.data.tables.eval_questions)


class UsualExam(Exam):
    features = {"context": "", "answer": ""}

    def mark(self, model, examples):
        given = zip(examples, model.call("serving_default", examples), strict=True)
        return [{"points": int(row["answer"] == found["word"])} for row, found in given]

    def read(self, kind, source):
        return map(as_example, read_questions(source))


TASK = Task(
    name="usual",
    title="Usual words",
    step_name="Usual",
    settings=Settings,
    run_fn=f"{__name__}.run_fn",
    test_set=f"{__name__}.Asked",
    exam=f"{__name__}.UsualExam",
    metrics={"accuracy": Metric("share of hits")},
    floor=Floor("min_hits", "The least share of hits."),
    test_files={"questions": {"accuracy": "hits"}},
)
