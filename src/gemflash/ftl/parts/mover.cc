#include "gemflash/ftl/parts/mover.hh"

#include <algorithm>

namespace gemflash
{

void
Mover::addFromHost(const UnitWrite &write)
{
    if (write.tags) {
        const uint32_t sectors = tools.ops.geometry.unitSectors;
        tags.resize((moves.size() + 1) * sectors);
        std::copy_n(write.tags, sectors, tagsOf(moves.size()));
    }
    moves.emplace_back(write.unit, 0, Move::Source::Host, write.issuer);
}

void
Mover::takeRoomAhead()
{
    ahead = tools.allocator.allocate(domain, writePoint, moves.size());
}

void
Mover::start(uint32_t oldGroup, SearchCost *search)
{
    OpBuilder &ops = tools.ops;
    const Divisor &slotsPerPage = ops.geometry.slotsPerPage;
    const Move *const all = moves.data();
    const uint32_t count = moves.size();
    const OpBuilder::Site site = ops.siteOf(oldGroup);
    source = oldGroup;
    if (ops.verify) {
        tags.resize(size_t(count) * ops.geometry.unitSectors);
    }
    for (uint32_t i = 0; i < count;) {
        if (all[i].source != Move::Source::Read) {
            ++i;
            continue;
        }
        // One read spans a page's wanted units, and any stale ones between.
        // Its token holds the first of its moves, and their end.
        const uint32_t from = all[i].from;
        const uint32_t group = all[i].group;
        FlashOp &read = ops.read(group == NoIndex ? site : ops.siteOf(group),
                                 from, FlashOp::Owner::Collection);
        read.worker = worker;
        read.token = i;
        for (++i; slotsPerPage > 1 && i < count &&
                  all[i].source == Move::Source::Read &&
                  all[i].group == group && all[i].from > from &&
                  all[i].from / slotsPerPage == from / slotsPerPage;
             ++i) {
            while (from + read.count <= all[i].from) {
                ops.extend(read, read.first + read.count);
            }
        }
        read.token |= uint64_t(i) << 32;
        if (search) {
            search->chargeTo(read);
        }
        ++outstanding;
        ops.send(read, tools.priority);
    }
    if (outstanding == 0 && !ahead) {
        programRow();
    }
}

void
Mover::readEnded(const FlashOp &read)
{
    if (tools.ops.verify) {
        const Geometry &geometry = tools.ops.geometry;
        forEachMove(read, [&](const Move &move) {
            const uint64_t inRead =
                geometry.slotAt(read.group, move.from) - read.first;
            std::copy_n(&read.tags[inRead * geometry.unitSectors],
                        geometry.unitSectors, tagsOf(&move - moves.data()));
        });
    }
    if (--outstanding == 0 && !ahead) {
        programRow();
    }
}

void
Mover::programRow()
{
    OpBuilder &ops = tools.ops;
    const Move *const all = moves.data();
    const uint32_t count = moves.size();
    const Extent extent =
        ahead ? *ahead : tools.allocator.allocate(domain, writePoint, count);
    ahead.reset();
    const OpBuilder::Site site = ops.siteOf(extent.group);
    const uint32_t wordLine = ops.geometry.normal.wordLine;
    uint32_t copied = count;
    for (uint32_t first = 0; first < extent.slots; first += wordLine) {
        FlashOp &program = ops.program(site, extent.offset + first,
                                       FlashOp::Owner::Collection);
        program.worker = worker;
        for (uint32_t i = first; i < first + wordLine && i < count; ++i) {
            if (all[i].source == Move::Source::Nothing) {
                --copied;
                ++tools.stats.paddedUnits;
                continue;
            }
            if (all[i].source == Move::Source::Host) {
                --copied;
                program.owner = FlashOp::Owner::Host;
            }
            ops.addMember(program, i - first,
                          {all[i].unit, all[i].from, all[i].issuer},
                          ops.verify ? tagsOf(i) : nullptr);
        }
        if (all[first].source == Move::Source::Copyback) {
            ops.copyBack(program,
                         ops.geometry.slotAt(source, all[first].from));
        }
        ++outstanding;
        ops.send(program, tools.priority);
    }
    tools.stats.movedUnits += copied;
}

bool
Mover::programEnded(const FlashOp &program)
{
    tools.allocator.programEnded(program);
    return --outstanding == 0;
}

} // namespace gemflash
