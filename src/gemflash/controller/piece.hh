#pragma once

#include <algorithm>

#include "gemflash/controller/request.hh"
#include "gemflash/media/flash_op.hh"

namespace gemflash
{

/** The part of a request that lies in a run of mapping units. */
struct Piece
{
    Piece(const BlockCommand &command, Unit unit, uint32_t unitSectors,
          uint32_t units = 1)
    {
        const uint64_t base = unit.value * unitSectors;
        const uint64_t from = std::max(base, command.first.value);
        inUnit = from - base;
        inRequest = from - command.first.value;
        sectors = std::min(base + uint64_t(units) * unitSectors,
                           command.first.value + command.sectors) -
                  from;
    }

    /** Its offsets in the first unit and in the request; all in sectors. */
    uint32_t inUnit;
    uint32_t inRequest;
    uint32_t sectors;
};

/** Who asked the FTL for a read. It goes in the top half of the token. */
enum class Reader : uint8_t
{
    Request,
    Buffer,
    Cache,
    /** The cache, before the host has asked. */
    Ahead
};

constexpr uint64_t
readToken(Reader reader, uint32_t id)
{
    return uint64_t(reader) << 32 | id;
}

inline Reader
readerOf(const FlashOp &read)
{
    return Reader(read.token >> 32);
}

inline bool
isFor(const FlashOp &read, Reader reader)
{
    return read.owner == FlashOp::Owner::Host && readerOf(read) == reader;
}

/** Charges a request for the flash operation that it waited for last. */
inline void
chargeFlash(StageClock &clock, const FlashOp &op, Stage before)
{
    const FlashOp::Passage &passage = op.passage;
    const bool staged = passage.entered != Never;
    const auto chargeFor = [&](Stage stage, Time length) {
        clock.charge(stage, std::min(clock.mark + length, op.finished));
    };
    clock.charge(before, staged ? passage.entered : op.queued);
    if (staged) {
        clock.charge(Stage::Firmware, passage.issued);
        clock.charge(Stage::Transfer, passage.fetched);
        clock.charge(Stage::Ecc, passage.encoded);
        clock.charge(op.failures > 0 ? Stage::Retry : Stage::DieWait,
                     op.queued);
    }
    clock.charge(Stage::DieWait, op.started);
    chargeFor(Stage::Channel, op.busTime);
    chargeFor(Stage::Array, op.arrayTime);
    clock.charge(Stage::ChannelWait, op.finished);
    if (staged) {
        clock.charge(Stage::Ecc, passage.decoded);
        clock.charge(Stage::Transfer, passage.delivered);
    }
    if (op.rebuilt) {
        clock.charge(Stage::Retry, passage.rebuilt);
    }
}

} // namespace gemflash
