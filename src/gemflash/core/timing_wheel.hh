#pragma once

#include <array>
#include <queue>
#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * A priority queue of events, ordered by time and then by key. Events of the
 * next millisecond go in a ring of buckets (the wheel), where a push or pop
 * takes a few steps however many events there are. Later events, and any whose
 * bucket is crowded, go in a heap.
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

    /** The time of the earliest event, or Never if there is none. */
    Time nextTime() const
    {
        const Time near = first == Never ? Never : earliest().event.time;
        return heap.empty() ? near : std::min(near, heap.top().time);
    }

    /** No pending event, this one included, may be earlier than `now`. */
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

    /** Removes the earliest event. There must be one. */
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

    /** A sorted list of events. `tail` is valid only if `head` is not None. */
    struct Bucket
    {
        Link head;
        Link tail;
    };

    /** A bucket spans 2^19 ps, about half a microsecond. */
    static constexpr unsigned BucketShift = 19;
    static constexpr size_t Buckets = 2048;
    static constexpr size_t Nodes = 2048;
    /** An event that would go further down its bucket goes in the heap. */
    static constexpr unsigned MostSteps = 24;
    static constexpr Link None = 0;

    const Node &earliest() const
    {
        return nodes[buckets[first % Buckets].head];
    }
    /** Sets `first` anew, once its own word of `occupied` has no later bit. */
    void findFirst();
    void pushOnHeap(Event event);
    Event popFromHeap();

    /** The earliest bucket in use, counted from time 0, or Never. */
    uint64_t first = Never;
    /** The head of the list of unused nodes. */
    Link spare = None;
    uint32_t onWheel = 0;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> heap;
    /** A bit for each bucket that holds an event. */
    std::array<uint64_t, Buckets / 64> occupied{};
    std::array<Bucket, Buckets> buckets{};
    std::array<Node, Nodes> nodes{};
};

} // namespace gemflash
