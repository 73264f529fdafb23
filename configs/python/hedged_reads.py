"""A mirrored pair that hedges its reads: python hedged_reads.py

Every write goes to both drives. A read goes to one, and also to the other if
it has had no answer after a while. The two do not collect at the same moments,
so the second is seldom held up too.
"""

import statistics
from random import Random

import gemflash

SMALL = {
    **{"geometry.channels": 4, "geometry.blocks": 64, "geometry.pages": 64},
    **{"ftl.over_provisioning": 0.28, "ftl.pacing": "credit"},
}
PAGE = 8192
READS = 20_000
WRITE_SHARE = 0.1


def read_latencies(hedge_after_us: int | None) -> tuple[list[float], int]:
    """Each read's time in microseconds, and how many were sent twice."""
    random, clock = Random(1), gemflash.Clock()
    drives = [
        gemflash.Drive("reference", SMALL, precondition="steady", seed=seed)
        for seed in (1, 2)
    ]
    latencies, hedged = [], 0
    with drives[0].open(clock) as one, drives[1].open(clock) as other:

        def answered(number: int, by_us: float | None = None) -> bool:
            """Passes over writes, and earlier reads that lost their race."""
            while done := clock.wait(
                None
                if by_us is None
                else f"{max(0, by_us - clock.now_us):f}us"
            ):
                if done.token == number:
                    return True
            return False

        for number in range(READS):
            if random.random() < WRITE_SHARE:
                offset = random.randrange(one.capacity // PAGE) * PAGE
                one.submit("write", offset, PAGE)
                other.submit("write", offset, PAGE)
            first, second = random.sample([one, other], 2)
            offset = random.randrange(one.capacity // PAGE) * PAGE
            start = clock.now_us
            first.submit("read", offset, PAGE, token=number)
            if not answered(number, hedge_after_us and start + hedge_after_us):
                hedged += 1
                second.submit("read", offset, PAGE, token=number)
                answered(number)
            latencies.append(clock.now_us - start)
    return latencies, hedged


def main() -> None:
    print(f"{'Hedge us':<8}{'mean us':>9}{'p99 us':>9}{'sent twice':>12}")
    for after in (None, 150):
        latencies, hedged = read_latencies(after)
        tail = statistics.quantiles(latencies, n=100)[-1]
        print(
            f"{after or 'never':<8}{statistics.mean(latencies):>9.0f}"
            f"{tail:>9.0f}{hedged / READS:>12.1%}"
        )


if __name__ == "__main__":
    main()
