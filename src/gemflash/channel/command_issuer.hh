#pragma once

#include "gemflash/channel/chain.hh"

namespace gemflash
{

/**
 * Carries out a chain's steps on one die: it sends each step's rows of the
 * cycle table over the bus, and gives the die the command that they spell. The
 * chain must have the bus. Which step comes when is the Sequencer's choice.
 *
 * A trusted issuer starts reads and programs directly in the die's array, with
 * no checks and no data. The bus sees no difference.
 */
class CommandIssuer
{
  public:
    CommandIssuer(Bus &wires, Die &driven, bool trustedUser);

    bool trusted() const { return _trusted; }
    /** Whether the read needs no change of the die's retry level. */
    bool hasRetryLevel(const Transaction &read) const
    {
        return read.retry == retryLevel;
    }

    // One for each Chain::Step that moves no data.
    Need sense(Chain &chain, bool partial);
    Need shift(Chain &chain);
    Need rewrite(Chain &chain);
    Need erase(Chain &chain);
    Need suspend(Chain &chain);
    Need resume(Chain &chain);

    // These send what precedes a burst, or the rest of a paused one.
    Need openUnload(Chain &chain);
    Need openLoad(Chain &chain);
    /** Accounts for a burst that ended at `now`, and copies its data. */
    void moveData(Chain &chain, Direction direction, const Burst &burst,
                  Time now);

    /** Moves on from the page just loaded. Returns how to confirm that. */
    ProgramMode turnPage(Chain &chain) const
    {
        chain.current = chain.current->sibling;
        if (chain.current) {
            return ProgramMode::Queue;
        }
        chain.current = chain.batch.first;
        return ++chain.round < wordLinePages && !chain.current->slc
                   ? ProgramMode::Latch
                   : ProgramMode::Go;
    }
    /** Confirms the page whose load ended at `now`. */
    Need confirmLoad(Chain &chain, ProgramMode mode, Time now);
    /** Starts a trusted batch that is fully loaded. Returns when it ends. */
    Time programTrusted(Chain &chain, Time now);

    void visit(Archive &archive) { archive(retryLevel); }

  private:
    using Step = Chain::Step;

    void setRetryLevel(const Chain &chain);
    Violation sendReads(const Transaction *first, const Transaction *end,
                        ReadMode last);
    Need senseTrusted(Chain &chain, bool partial);
    Need senseForCopyback(Chain &chain);
    void copyData(const Chain &chain, const Burst &burst);

    void waitShortBusy();
    Need await(Chain &chain, Step then, Time readyAt);
    Need await(Chain &chain, Step then);
    Need awaitResult(Chain &chain);
    Need checkWhenReady(Chain &chain);

    Bus &bus;
    Die &die;
    bool _trusted;
    /** The retry level that the die was last set to. */
    uint8_t retryLevel = 0;
    uint16_t wordLinePages;
};

} // namespace gemflash
