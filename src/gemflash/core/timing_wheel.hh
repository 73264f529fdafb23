#pragma once

#include <array>
#include <queue>
#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * Events in order of time, and then of key. Those of the next millisecond
 * lie on the wheel, where each costs a few steps however many there
 * are. The rest, and any that find their bucket crowded, lie in a heap.
 */
class TimingWheel
{
  public:
    struct Event
    {
        Time time;
        uint64_t key;

        bool operator>(const Event &other) const
        {
            return time != other.time ? time > other.time : key > other.key;
        }
    };

    TimingWheel();

    /** Never, if it is empty. */
    Time nextTime() const
    {
        const Time near = first == Never ? Never : earliest().event.time;
        return heap.empty() ? near : std::min(near, heap.top().time);
    }

    /** No event may lie before `now`. */
    void push(Time now, Event event)
    {
        const uint64_t bucket = event.time >> BucketShift;
        if (bucket - (now >> BucketShift) >= Buckets || spare == None) {
            pushOnHeap(event);
            return;
        }
        const size_t index = bucket % Buckets;
        Bucket &own = buckets[index];
        const Link taken = spare;
        Link *link = &own.head;
        if (own.head == None) {
            own.tail = taken;
        } else if (!(nodes[own.tail].event > event)) {
            link = &nodes[own.tail].next;
            own.tail = taken;
        } else {
            for (unsigned steps = 0; event > nodes[*link].event;
                 link = &nodes[*link].next) {
                if (++steps > MostSteps) {
                    pushOnHeap(event);
                    return;
                }
            }
        }
        spare = nodes[taken].next;
        nodes[taken] = {event, *link};
        *link = taken;
        occupied[index / 64] |= uint64_t(1) << index % 64;
        first = std::min(first, bucket);
        ++onWheel;
    }

    /** It must not be empty. */
    Event pop()
    {
        if (!heap.empty() &&
            (first == Never || earliest().event > heap.top())) {
            return popFromHeap();
        }
        const size_t index = first % Buckets;
        const Link taken = buckets[index].head;
        Node &node = nodes[taken];
        const bool emptied = node.next == None;
        buckets[index].head = node.next;
        node.next = spare;
        spare = taken;
        --onWheel;
        uint64_t &word = occupied[index / 64];
        word ^= uint64_t(emptied) << index % 64;
        if (const uint64_t later = word >> index % 64) {
            first += __builtin_ctzll(later);
        } else {
            findFirst();
        }
        return node.event;
    }

  private:
    using Link = uint16_t;

    struct Node
    {
        Event event;
        Link next;
    };

    /** A list in order. Its tail means nothing while it has no head. */
    struct Bucket
    {
        Link head;
        Link tail;
    };

    /** A bucket is half a microsecond. */
    static constexpr unsigned BucketShift = 19;
    static constexpr size_t Buckets = 2048;
    static constexpr size_t Nodes = 2048;
    static constexpr unsigned MostSteps = 24;
    static constexpr Link None = 0;

    const Node &earliest() const
    {
        return nodes[buckets[first % Buckets].head];
    }
    /** Looks on from the word of `occupied` after that of `first`. */
    void findFirst();
    void pushOnHeap(Event event);
    Event popFromHeap();

    /** The earliest bucket in use, counted from time 0, or Never. */
    uint64_t first = Never;
    Link spare = None;
    uint32_t onWheel = 0;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> heap;
    std::array<uint64_t, Buckets / 64> occupied{};
    std::array<Bucket, Buckets> buckets{};
    std::array<Node, Nodes> nodes{};
};

} // namespace gemflash
