#pragma once

#include "gemflash/channel/batch.hh"
#include "gemflash/channel/bus.hh"

namespace gemflash
{

class Sequencer;

/** A chain's place in a ChainList. */
struct ChainLink
{
    ChainLink *before = nullptr;
    ChainLink *after = nullptr;
    uint64_t key = 0;
};

/** The commands of one array operation, and how far they have got. */
struct alignas(CacheLine) Chain
{
    /** What the chain does when it next has the bus or sees its die ready. */
    enum class Step : uint8_t
    {
        Idle,
        Sense,
        /** Cache read: sense `other`, so that `batch` can be read out. */
        Shift,
        Unload,
        Load,
        /** The program half of a copyback. */
        Rewrite,
        Erase,
        /** Await the end of a program or erase. */
        Check,
        Suspend,
        Parked,
        Resume
    };

    bool movesData() const
    {
        return step == Step::Unload || step == Step::Load;
    }

    Direction direction() const
    {
        return step == Step::Load ? Direction::In : Direction::Out;
    }

    /** Among those that wait for the bus. The key is its batch's age. */
    ChainLink turn;
    Time wantedAt = 0;
    /**
     * The status monitor's. The key is when its die is ready, which no
     * scheduling decision may read before then.
     */
    ChainLink readiness;
    Sequencer *sequencer = nullptr;

    Target target;
    Batch batch;
    /** The page of the batch that is next, and its bytes already moved. */
    Transaction *current = nullptr;
    uint32_t moved = 0;
    /** Of a one-shot program: the page of the word line. */
    uint32_t round = 0;
    /** The plane that it has to itself, or NoIndex for the whole die. */
    uint32_t plane = NoIndex;
    Step step = Step::Idle;
    bool cached = false;

    // These four are the status monitor's too.
    bool watched = false;
    bool signalled = false;
    uint8_t awaited = status::Ready;
    /** Tells one wait from the next. */
    uint64_t serial = 0;

    /** The index of its die on the channel. */
    uint32_t die = 0;
    uint32_t suspends = 0;
    /** A cache read's next batch, or a cache program's last one. */
    Batch other;
};

/** Data on the wires. */
struct Burst
{
    Chain *chain = nullptr;
    uint32_t bytes = 0;
    /** What is left for after a pause. */
    uint32_t deferred = 0;
    Time start = 0;
    Time length = 0;
    /** Never, between bursts. */
    Time end = Never;
};

/** What a chain needs next. */
struct Need
{
    enum class Kind : uint8_t
    {
        Nothing,
        Bus,
        /** To keep the bus, and move `amount` bytes. */
        Burst,
        /** To be told when its die is ready, which it is at `amount`. */
        Ready
    };

    Kind kind = Kind::Nothing;
    uint64_t amount = 0;
};

} // namespace gemflash
