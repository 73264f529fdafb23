"""Each eviction policy in a few lines, from its paper.

Each is given pairs of a key and whether it is written, and counts the hits.
"""


def lru(trace, size, window=0):
    order, dirty, hits = [], set(), 0
    for key, writes in trace:
        if key in order:
            hits += 1
            order.remove(key)
        elif len(order) == size:
            clean = [one for one in order[:window] if one not in dirty]
            victim = (clean or order)[0]
            order.remove(victim)
            dirty.discard(victim)
        order.append(key)
        dirty |= {key} if writes else set()
    return hits


def cflru(trace, size):
    return lru(trace, size, window=size // 4)


def clock(trace, size):
    ring, hits = {}, 0
    for key, _ in trace:
        hits += key in ring
        while key not in ring and len(ring) == size:
            hand = next(iter(ring))
            if ring.pop(hand):
                ring[hand] = False
        ring[key] = key in ring
    return hits


def s3_fifo(trace, size):
    small, main, ghosts, hits = {}, {}, [], 0
    tenth = max(size // 10, 1)
    for key, _ in trace:
        if held := next((q for q in (small, main) if key in q), None):
            hits += 1
            held[key] = min(held[key] + 1, 3)
            continue
        while len(small) + len(main) == size:
            queue = small if len(small) >= tenth or not main else main
            count = queue.pop(oldest := next(iter(queue)))
            if count >= (2 if queue is small else 1):
                main[oldest] = 0 if queue is small else count - 1
            elif queue is small:
                ghosts = [*ghosts, oldest][tenth - size :]
        (main if key in ghosts else small)[key] = 0
        ghosts = [None if ghost == key else ghost for ghost in ghosts]
    return hits


MODELS = {"lru": lru, "clock": clock, "cflru": cflru, "s3-fifo": s3_fifo}
