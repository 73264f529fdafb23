#include "gemflash/core/timing_wheel.hh"

namespace gemflash
{

TimingWheel::TimingWheel()
{
    for (Link node = Nodes - 1; node != None; --node) {
        nodes[node].next = spare;
        spare = node;
    }
}

void
TimingWheel::findFirst()
{
    for (uint64_t word = first / 64 + 1; onWheel > 0; ++word) {
        if (const uint64_t bits = occupied[word % occupied.size()]) {
            first = word * 64 + __builtin_ctzll(bits);
            return;
        }
    }
    first = Never;
}

void
TimingWheel::pushOnHeap(Event event)
{
    heap.push(event);
}

TimingWheel::Event
TimingWheel::popFromHeap()
{
    const Event event = heap.top();
    heap.pop();
    return event;
}

} // namespace gemflash
