"""One task computes and then waits. What the other computes meanwhile does not matter."""
import asyncio
import random

from truth import count, run, sized


async def request() -> None:
    count(sized("before", 600000))
    # The loop rounds its timeouts up to whole milliseconds, and 18 or 26 of them to one more. So
    # the sleep varies, and keeps clear of those, or the true gain would be a sawtooth.
    await asyncio.sleep(random.uniform(0.033, 0.034))


async def chore() -> None:
    count(sized("meanwhile", 300000))


async def both() -> None:
    await asyncio.gather(request(), chore())


loop = asyncio.new_event_loop()
run(lambda: loop.run_until_complete(both()))
