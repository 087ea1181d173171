"""Small files in the layouts of Stable-Baselines3, Ray Tune, Trackio and W&B."""

import io
import json
import sqlite3
import struct
import zlib
from contextlib import closing

import numpy as np


def monitor(episodes):
    rows = "".join(f"{reward},{length},{n}.5\r\n" for n, (reward, length) in enumerate(episodes))
    return '#{"t_start": 1700000000.5, "env_id": "CartPole-v1"}\nr,l,t\r\n' + rows


def evaluations(results):
    file = io.BytesIO()
    np.savez(file, timesteps=[500, 1000], results=results, ep_lengths=[[9, 9], [9, 9]])
    return file.getvalue()


def ray_trial(losses, config):
    results = [
        {
            "val_loss": loss,
            "timestamp": 1700000000 + n,
            "done": False,
            "training_iteration": n,
            "trial_id": "a1_00000",
            "time_this_iter_s": 0.5,
            "hostname": "box",
            "iterations_since_restore": n,
        }
        for n, loss in enumerate(losses, 1)
    ]
    rows = [results[0], *(result.values() for result in results)]
    return {
        "result.json": "".join(json.dumps(result | {"config": config}) + "\n" for result in results),
        "progress.csv": "".join(",".join(map(str, row)) + "\n" for row in rows),
        "params.json": json.dumps(config, indent=2),
    }


def trackio_database(runs, config, *, ids=True):
    with closing(sqlite3.connect(":memory:")) as database:
        key = "run_id" if ids else "unused"
        database.executescript(f"""
            PRAGMA page_size = 512;
            CREATE TABLE metrics (id INTEGER PRIMARY KEY, {key}, run_name, step, metrics);
            CREATE TABLE configs ({key}, run_name, config);
        """)
        for name, calls in runs.items():
            rows = [(f"id-{name}", name, step, json.dumps(call).encode()) for step, call in enumerate(calls)]
            database.executemany("INSERT INTO metrics VALUES (NULL, ?, ?, ?, ?)", rows)
            database.execute("INSERT INTO configs VALUES (?, ?, ?)", (f"id-{name}", name, json.dumps(config)))
        database.commit()
        return database.serialize()


def _field(number, content):
    """A protobuf field that holds text or a message."""

    def varint(value):
        return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + varint(value // 128)

    content = content.encode() if isinstance(content, str) else content
    return varint(number << 3 | 2) + varint(len(content)) + content


def _items(values, key_field):
    return b"".join(
        _field(1, _field(key_field, key) + _field(16, json.dumps(value))) for key, value in values.items()
    )


def wandb_file(calls, config=None):
    records = [_field(17, _field(1, "abc") + _field(4, _items(config or {}, 1)) + _field(8, "net"))]
    records += [_field(2, _items(call | {"_step": n, "_runtime": 0.5}, 2)) for n, call in enumerate(calls)]
    data = b":W&B\xe1\xbe\0"
    for record in records:
        first = True
        while record:
            if (left := 2**15 - len(data) % 2**15) < 7:
                data += bytes(left)
                continue
            piece, record = record[: left - 7], record[left - 7 :]
            kind = (2 if first else 3) if record else (1 if first else 4)
            data += struct.pack("<IHB", zlib.crc32(bytes([kind]) + piece), len(piece), kind) + piece
            first = False
    return data
