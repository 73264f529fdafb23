#pragma once

#include "gemflash/controller/piece.hh"
#include "gemflash/core/pool.hh"
#include "gemflash/media/backend.hh"

namespace gemflash
{

/**
 * For buffer.read_by_sector: narrows each read on its way to the die. The FTL
 * gets back its column and length as they were.
 */
class SectorReads : public Backend, private TransactionSink
{
  public:
    SectorReads(const Geometry &shape, Pool<Request> &pool, Backend &next)
        : geometry(shape), requests(pool), below(next)
    {
        below.reportTo(*this);
    }

    void reportTo(TransactionSink &sink) override { above = &sink; }
    void dispatch() override { below.dispatch(); }
    Die &die(uint32_t index) const override { return below.die(index); }

    void enqueue(FlashOp &op) override
    {
        if (op.kind == Transaction::Kind::Read && isFor(op, Reader::Request)) {
            const Piece piece(requests[uint32_t(op.token)].command, op.unit,
                              geometry.unitSectors, op.count);
            op.column += piece.inUnit * SectorBytes;
            op.bytes = piece.sectors * SectorBytes;
            op.data += op.tags.empty() ? 0 : piece.inUnit * sizeof(Tag);
        } else if (op.readsOneMapEntry()) {
            op.bytes = SectorBytes;
        }
        below.enqueue(op);
    }

  private:
    void finished(Transaction &transaction) override
    {
        auto &op = static_cast<FlashOp &>(transaction);
        if (op.kind == Transaction::Kind::Read) {
            op.column -= op.column % geometry.unitBytes;
            op.bytes = op.count * geometry.unitBytes;
        }
        above->finished(op);
    }

    const Geometry &geometry;
    Pool<Request> &requests;
    Backend &below;
    TransactionSink *above = nullptr;
};

} // namespace gemflash
