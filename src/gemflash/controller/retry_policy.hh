#pragma once

#include "gemflash/core/policy.hh"
#include "gemflash/nand/cell_array.hh"

namespace gemflash
{

/** A read of flash, which may take several attempts. */
struct ReadAttempt
{
    /** Dies are numbered channel by channel. */
    uint32_t die;
    PageAddress at;
    /** With its `erases`, and its `reads` since the last one. */
    const BlockState &block;
    /** The highest level, retry.levels. Level 0 is the usual voltage. */
    uint32_t levels;
    /** The attempts that have failed, and the level of the latest one. */
    uint32_t failures;
    uint32_t level;
};

/** Chooses the voltage level for each attempt to read a page. */
class RetryPolicy : public PolicyBase
{
  public:
    /** Goes on to the soft reads, if there are any, or else fails the read. */
    static constexpr uint32_t GiveUp = NoIndex;

    /** If not, reads start at level 0, and only nextLevel() is asked. */
    virtual bool remembers() const { return true; }

    virtual uint32_t firstLevel(const ReadAttempt &) { return 0; }
    /** After a failure: a level, or GiveUp. A read gets `levels` retries. */
    virtual uint32_t nextLevel(const ReadAttempt &read) = 0;
    /** The read has succeeded at its `level`. Soft reads are at the highest.
     */
    virtual void decoded(const ReadAttempt &) {}
};

} // namespace gemflash
