"""Send one upload to artjury and print its evaluation. It needs only aiokafka.

python producer.py 127.0.0.1:9092 work-17 s3://uploads/17.tif
"""

import asyncio
import json
import sys
from uuid import uuid4

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer


async def evaluate(bootstrap: str, id: str, image: str, prefix: str = "artjury") -> None:
    # An id may have been sent before. The tag comes back in the evaluation of this sending.
    upload = {"id": id, "image": image, "tag": uuid4().hex, "metadata": {"title": "Harbour"}}
    async with (
        AIOKafkaConsumer(f"{prefix}.results", bootstrap_servers=bootstrap) as results,
        AIOKafkaProducer(bootstrap_servers=bootstrap, acks="all") as producer,
    ):
        await results.seek_to_end()
        await producer.send_and_wait(f"{prefix}.uploads", json.dumps(upload).encode(), id.encode())
        async for record in results:
            evaluation = json.loads(record.value)
            if evaluation["tag"] == upload["tag"]:
                print(json.dumps(evaluation, indent=2))
                return


if __name__ == "__main__":
    asyncio.run(evaluate(*sys.argv[1:]))
