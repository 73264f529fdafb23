#pragma once

#include "gemflash/channel/batch.hh"
#include "gemflash/channel/bus.hh"

namespace gemflash
{

class Sequencer;

/** A chain's place in a ChainList, which is sorted by `key`. */
struct ChainLink
{
    ChainLink *before = nullptr;
    ChainLink *after = nullptr;
    uint64_t key = 0;
};

/**
 * One array operation in progress: the commands and data bursts that a batch
 * needs, and how far they have got. Between its steps a chain waits for the
 * bus or for its die. A die has one chain for programs, erases and copybacks,
 * and one for reads, or one for each plane if they read independently.
 */
struct alignas(CacheLine) Chain
{
    /** What the chain does when it next has the bus or sees its die ready. */
    enum class Step : uint8_t
    {
        Idle,
        /** Send a read command, which fills the registers from the cells. */
        Sense,
        /** In a cache read: sense `other`, so that `batch` can move out. */
        Shift,
        /** Move a page out of the die. */
        Unload,
        /** Move a page into the die, and confirm it. */
        Load,
        /** Send the program half of a copyback. */
        Rewrite,
        Erase,
        /** Await the end of a program or erase. */
        Check,
        Suspend,
        /** Stay suspended while reads run. */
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

    /** Its place in a queue for the bus. The key follows its batch's age. */
    ChainLink turn;
    /** When it began to wait for the bus. */
    Time wantedAt = 0;
    /**
     * Its place in the status monitor's lists. The key is when its die is
     * ready, on which no scheduling decision may depend before then.
     */
    ChainLink readiness;
    Sequencer *sequencer = nullptr;

    Target target;
    Batch batch;
    /** The transaction whose page moves next. */
    Transaction *current = nullptr;
    /** The bytes of that page which moved before a pause. */
    uint32_t moved = 0;
    /** In a one-shot program, the page of the word line that is loading. */
    uint32_t round = 0;
    /** The plane that it has to itself, or NoIndex for the whole die. */
    uint32_t plane = NoIndex;
    Step step = Step::Idle;
    /** The last command was a cache read or a cache program. */
    bool cached = false;

    /** The status monitor is waiting for its die. */
    bool watched = false;
    /** Its die is ready, but the controller has yet to find out. */
    bool signalled = false;
    /** How many further reads have shared its sense. */
    uint8_t sharers = 0;
    /** The status bit that ends the wait. */
    uint8_t awaited = status::Ready;
    /** Counts its waits, so that a poll of an earlier one is ignored. */
    uint64_t serial = 0;

    /** The index of its die on the channel. */
    uint32_t die = 0;
    /** How often the present program or erase has been suspended. */
    uint32_t suspends = 0;
    /** A cache read's next batch, or a cache program's previous one. */
    Batch other;
};

/** The data that is on the wires. */
struct Burst
{
    /** Null between bursts. */
    Chain *chain = nullptr;
    uint32_t bytes = 0;
    /** If it has been cut short to pause, the bytes that are left. */
    uint32_t deferred = 0;
    Time start = 0;
    /** The time of `bytes` alone. */
    Time length = 0;
    /** After the postamble; Never between bursts. */
    Time end = Never;
};

/** What a chain needs after a step. */
struct Need
{
    enum class Kind : uint8_t
    {
        Nothing,
        /** To queue for the bus. */
        Bus,
        /** To keep the bus, and move `amount` bytes. */
        Burst,
        /** To be told when its die is ready, which it is at `amount`. */
        Ready,
        /** To be ended, because the die refused its command. */
        Abandon
    };

    Kind kind = Kind::Nothing;
    uint64_t amount = 0;
};

} // namespace gemflash
