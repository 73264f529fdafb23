#pragma once

#include "gemflash/media/flash_op.hh"
#include "gemflash/nand/die.hh"

namespace gemflash
{

/** Carries flash operations to the dies, for an FTL or other firmware. */
class Backend
{
  public:
    virtual ~Backend() = default;
    /** Names who hears of each operation's end. */
    virtual void reportTo(TransactionSink &sink) = 0;
    /** Nothing starts before dispatch(). A read that `failed` is lost. */
    virtual void enqueue(FlashOp &op) = 0;
    virtual void dispatch() = 0;
    /** Dies are numbered channel by channel. */
    virtual Die &die(uint32_t index) const = 0;
};

} // namespace gemflash
