#pragma once

#include <utility>

#include "gemflash/core/index_map.hh"
#include "gemflash/ftl/ftl.hh"
#include "gemflash/media/op_builder.hh"

namespace gemflash
{

/**
 * Reads units for the FTL's client, with one operation for neighbours in a
 * page. It knows the units whose contents were lost, and fails their reads.
 */
class HostReads
{
  public:
    HostReads(OpBuilder &builder, FtlStats &counters)
        : ops(builder), stats(counters)
    {}

    /** The read may wait for its neighbours, until sendGathered(). */
    void read(Unit unit, Slot slot, uint64_t token, Issuer issuer)
    {
        // A lost unit is read alone, so that it fails no neighbour.
        const bool isLost = lost.find(unit.value);
        if (gathered && !isLost && gathered->token == token &&
            gathered->unit + gathered->count == unit &&
            ops.extend(*gathered, slot)) {
            return;
        }
        sendGathered();
        gathered = &make(unit, slot, token, issuer);
        gathered->lost = isLost;
        if (isLost) {
            sendGathered();
        }
    }

    /** Does Ftl::readRun(), for a `map` with slotOf(). */
    template <class Map>
    Unit readRun(const Map &map, Unit unit, Unit end, uint64_t token,
                 Issuer issuer)
    {
        if (lost.size() > 0 || gathered) {
            return unit;
        }
        for (Slot slot = map.slotOf(unit); slot != Unmapped;) {
            FlashOp &op = make(unit, slot, token, issuer);
            do {
                unit = unit + 1;
                slot = unit < end ? map.slotOf(unit) : Unmapped;
            } while (ops.extend(op, slot));
            send(op);
        }
        return unit;
    }

    void sendGathered()
    {
        if (gathered) {
            send(*std::exchange(gathered, nullptr));
        }
    }

    /** Reads of a lost unit fail, until it is written again or trimmed. */
    void setLost(Unit unit, bool isLost)
    {
        if (isLost == bool(lost.find(unit.value))) {
            return;
        }
        if (isLost) {
            ++stats.lostUnits;
            lost.set(unit.value, 1);
        } else {
            lost.erase(unit.value);
        }
    }

    /** The units until `end` have been trimmed. */
    void forgetLost(Unit first, Unit end)
    {
        lost.forEachKeyIn(first.value, end.value,
                          [this](uint64_t unit) { lost.erase(unit); });
    }

    void visit(Archive &archive) { archive(lost); }

  private:
    FlashOp &make(Unit unit, Slot slot, uint64_t token, Issuer issuer)
    {
        FlashOp &op = ops.read(slot, FlashOp::Owner::Host, issuer);
        op.unit = unit;
        op.token = token;
        return op;
    }

    void send(FlashOp &op)
    {
        ++stats.hostPageReads;
        ops.send(op, Transaction::Priority::Read);
    }

    OpBuilder &ops;
    FtlStats &stats;
    /** A read that the next unit may still join. */
    FlashOp *gathered = nullptr;
    IndexMap<uint64_t> lost;
};

} // namespace gemflash
