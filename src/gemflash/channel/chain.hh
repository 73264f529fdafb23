#pragma once

#include <boost/container/small_vector.hpp>

#include "gemflash/channel/bus.hh"
#include "gemflash/channel/transaction.hh"

namespace gemflash
{

/** Transactions on different planes that share one command. */
using Batch = boost::container::small_vector<Transaction *, 4>;

/** The commands of one array operation, and how far they have got. */
struct Chain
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

    /** Its index on the channel, and that of its die. */
    uint32_t id = 0;
    uint32_t die = 0;
    Target target;
    /** The plane that it has to itself, or NoIndex for the whole die. */
    uint32_t plane = NoIndex;

    Step step = Step::Idle;
    Batch batch;
    /** A cache read's next batch, or a cache program's last one. */
    Batch other;
    bool cached = false;
    /** The page of the batch that is next, and its bytes already moved. */
    uint32_t position = 0;
    uint32_t moved = 0;
    /** Of a one-shot program: the page of the word line. */
    uint32_t round = 0;
    uint32_t suspends = 0;
    uint64_t age = 0;
    Time wantedAt = 0;

    // The status monitor's. No scheduling decision may read these.
    bool watched = false;
    bool signalled = false;
    uint8_t awaited = status::Ready;
    Time readyAt = 0;
    /** Tells one wait from the next. */
    uint64_t serial = 0;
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
