#include <utility>

#include "gemflash/ftl/page/page_ftl.hh"

namespace gemflash
{

using Owner = FlashOp::Owner;

bool
PageFtl::read(Unit unit, uint64_t token)
{
    noteHostActivity();
    const Slot slot = space.slotOf(unit);
    if (slot == Unmapped) {
        return false;
    }
    if (mapCache && !lookUp(unit, false)) {
        waitingReads[mapCache->pageOf(unit).value].push_back({unit, token});
    } else {
        readSlot(unit, slot, token);
    }
    return true;
}

void
PageFtl::readSlot(Unit unit, Slot slot, uint64_t token)
{
    // A lost unit is read alone, so that it fails no neighbour.
    const bool isLost = lost.find(unit.value);
    if (gathered && !isLost && gathered->token == token &&
        gathered->unit + gathered->count == unit &&
        flash.extend(*gathered, slot)) {
        return;
    }
    sendGathered();
    gathered = &flash.read(slot, Owner::Host);
    gathered->unit = unit;
    gathered->token = token;
    gathered->lost = isLost;
    if (isLost) {
        sendGathered();
    }
}

void
PageFtl::sendGathered()
{
    if (gathered) {
        ++stats.hostPageReads;
        flash.send(*std::exchange(gathered, nullptr),
                   Transaction::Priority::Read);
    }
}

Unit
PageFtl::readRun(Unit unit, Unit end, uint64_t token)
{
    if (mapCache || lost.size() > 0 || gathered) {
        return unit;
    }
    noteHostActivity();
    for (Slot slot = space.slotOf(unit); slot != Unmapped;) {
        FlashOp &read = flash.read(slot, Owner::Host);
        read.unit = unit;
        read.token = token;
        do {
            unit = unit + 1;
            slot = unit < end ? space.slotOf(unit) : Unmapped;
        } while (flash.extend(read, slot));
        ++stats.hostPageReads;
        flash.send(read, Transaction::Priority::Read);
    }
    return unit;
}

void
PageFtl::readEnded(FlashOp &read)
{
    const uint32_t group = read.group;
    if (read.owner == Owner::Host) {
        read.failed |= read.lost;
        client.unitsRead(read);
    } else if (read.owner == Owner::Collection) {
        collector.readEnded(read);
    } else {
        mapPageArrived(read);
    }
    if (read.reclaim && space.reclaim(group)) {
        collector.serveNeedyDies();
    }
    flash.retire(read);
    collector.readRetired(group);
    if (writesBlocked) {
        checkEndOfLife();
    }
}

} // namespace gemflash
