"""Serving from a bucket."""

import asyncio

from corpora import storage
from serving.server.manager import Manager
from serving.server.mirror import Mirror
from serving.store import Store, model_hash


def test_an_idle_server_makes_one_request_a_look_and_follows_a_push(tiny_output, bucket):
    versions, model = Store("s3://text/out", "embeddings"), Store(tiny_output, "embeddings").path(1)
    storage.copy(model, "s3://text/out/serving/embeddings/1")

    async def serve():
        manager = Manager("s3://text/out")
        await manager.refresh()
        bucket.requests.clear()
        await manager.refresh()
        assert (manager.served["embeddings"].version, len(bucket.requests)) == (1, 1)
        versions.push(model, evaluation={"model_hash": model_hash(model)})
        await manager.refresh()
        assert manager.served["embeddings"].version == 2
        await manager.close()

    asyncio.run(serve())


def test_a_withdrawn_model_is_unloaded_but_not_when_all_are_gone(tiny_output, bucket):
    storage.copy(f"{tiny_output}/serving", "s3://text/out/serving")

    async def serve():
        manager, served = Manager("s3://text/out"), []
        for folder in ("nothing", "serving/qa", "serving"):
            storage.remove(f"s3://text/out/{folder}")
            await manager.refresh()
            served.append(sorted(manager.served))
        await manager.close()
        return served

    assert asyncio.run(serve()) == [["embeddings", "qa"], ["embeddings"], ["embeddings"]]


def test_the_two_newest_whole_versions_are_kept_on_disk(bucket):
    def add(version, *names):
        bucket.objects |= {f"out/serving/qa/{version}/{name}": b"a" for name in names}
        mirror.update()
        return list(Store(mirror.folder, "qa").paths())

    mirror = Mirror("s3://text/out")
    assert add(8, "saved_model.pb", "variables/index") == [8]
    assert add(9, "saved_model.pb") == [8, 9]
    assert add(10, "variables/index") == [8, 9]
    assert add(10, "saved_model.pb") == [9, 10]
    bucket.objects["out/serving/qa/10/variables/index"] = b"mended"
    mirror.update()
    assert (mirror.folder / "serving/qa/10/variables/index").read_text() == "mended"
    mirror.close()
    assert not mirror.folder.exists()


def test_one_saved_model_keeps_its_number(bucket):
    bucket.objects["out/serving/qa/7/saved_model.pb"] = b"graph"
    mirror = Mirror("s3://text/out/serving/qa/7/")
    mirror.update()
    assert (mirror.folder.name, storage.names(str(mirror.folder))) == ("7", ["saved_model.pb"])
