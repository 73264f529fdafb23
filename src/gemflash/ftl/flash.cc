#include "gemflash/ftl/flash.hh"

#include <algorithm>
#include <cstring>

namespace gemflash
{

using Kind = Transaction::Kind;

Flash::Flash(const Layout &shape, Space &tables, Backend &below,
             bool verifying)
    : verify(verifying), layout(shape), space(tables), backend(below),
      dieLoads(shape.dies), reads(shape.dies),
      blocks(size_t(shape.dies) * shape.groupsPerDie * shape.planes),
      spares(size_t(shape.dies) * shape.planes)
{
    for (uint32_t offset = 0; offset < layout.normal.row; ++offset) {
        firstRow.push_back(layout.place(layout.normal, offset));
    }
    blocks.define([this](size_t index) {
        return uint32_t(index / layout.planes % layout.groupsPerDie);
    });
    remapped = layout.groupsPerDie < layout.blocksPerPlane;
    if (!remapped) {
        return;
    }
    blocks.makeDense();
    for (uint32_t die = 0; die < layout.dies; ++die) {
        CellArray &cells = backend.die(die).cells();
        cells.makeDense();
        for (uint32_t plane = 0; plane < layout.planes; ++plane) {
            uint32_t group = die * layout.groupsPerDie;
            for (uint32_t block = 0; block < layout.blocksPerPlane; ++block) {
                if (!cells.block({plane, block, 0}).factoryBad) {
                    blockOf(group++, plane) = block;
                }
            }
        }
    }
}

void
Flash::visit(Archive &archive)
{
    archive(blocks, spares);
    for (size_t i = 0; archive.loading() && i < blocks.size(); ++i) {
        remapped |= blocks[i] != i / layout.planes % layout.groupsPerDie;
    }
}

PageAddress
Flash::addressOf(uint32_t group, SlotPlace place) const
{
    return {place.plane,
            remapped ? blocks[size_t(group) * layout.planes + place.plane]
                     : group % layout.groupsPerDie,
            place.page};
}

/** An operation on the page that has the group's slot at `offset`. */
inline FlashOp &
Flash::make(Kind kind, FlashOp::Owner owner, const Site &site, uint32_t offset)
{
    FlashOp &op = ops.take();
    const bool slc = site.inDie < layout.slcGroups;
    const uint32_t row = offset / layout.normal.row;
    SlotPlace place = firstRow[offset - row * layout.normal.row];
    place.page += row * layout.normal.wordLinePages;
    if (slc) {
        place = layout.place(layout.slc, offset);
    }
    ++dieLoads[site.die];
    op.kind = kind;
    op.slc = slc;
    op.retry = 0;
    op.channel = site.channel;
    op.die = site.dieOnChannel;
    op.at = {place.plane,
             remapped ? blockOf(site.group, place.plane) : site.inDie,
             place.page};
    op.column = place.slot * layout.unitBytes;
    op.owner = owner;
    op.lost = op.reclaim = false;
    op.group = site.group;
    op.first = layout.slotAt(site.group, offset);
    if (kind == Kind::Read && owner != FlashOp::Owner::Collection) {
        reads[site.die].push_back(op);
    }
    return op;
}

FlashOp &
Flash::read(const Site &site, uint32_t offset, FlashOp::Owner owner)
{
    FlashOp &op = make(Kind::Read, owner, site, offset);
    op.bytes = layout.unitBytes;
    op.count = 1;
    return op;
}

bool
Flash::extend(FlashOp &read, Slot slot) const
{
    if (read.column + read.bytes == layout.pageBytes ||
        slot != read.first + read.count) {
        return false;
    }
    ++read.count;
    read.bytes += layout.unitBytes;
    return true;
}

FlashOp &
Flash::program(const Site &site, uint32_t offset, FlashOp::Owner owner)
{
    FlashOp &op = make(Kind::Program, owner, site, offset);
    op.bytes = layout.pageBytes;
    op.members.clear();
    if (verify) {
        op.tags.assign(size_t(layout.shapeOf(site.group).wordLine) *
                           layout.unitSectors,
                       EmptyTag);
    }
    return op;
}

void
Flash::addMember(const Site &site, FlashOp &program, uint32_t index, Unit unit,
                 uint32_t token, const Tag *tags)
{
    if (tags) {
        std::copy_n(tags, layout.unitSectors,
                    &program.tags[size_t(index) * layout.unitSectors]);
    }
    space.label(site.die, program.first + index, unit);
    program.members.push_back({unit, token});
}

void
Flash::copyBack(FlashOp &program, Slot source) const
{
    const uint32_t group = layout.groupOf(source);
    program.kind = Kind::Copyback;
    program.source = addressOf(
        group, layout.place(layout.normal, source - layout.slotAt(group, 0)));
}

FlashOp *
Flash::erase(uint32_t group, uint32_t plane)
{
    const PageAddress at = addressOf(group, {plane, 0, 0});
    if (backend.die(layout.dieOf(group)).cells().checkErase(at) ==
        Violation::WornOut) {
        return nullptr;
    }
    FlashOp &op =
        make(Kind::Erase, FlashOp::Owner::Collection, siteOf(group), 0);
    op.at = at;
    op.bytes = 0;
    return &op;
}

void
Flash::send(FlashOp &op, Transaction::Priority priority)
{
    op.priority = priority;
    if (verify) {
        if (op.kind == Kind::Read) {
            op.tags.resize(op.bytes / SectorBytes);
        }
        op.data = reinterpret_cast<uint8_t *>(op.tags.data());
    }
    sent = true;
    backend.enqueue(op);
}

void
Flash::retire(FlashOp &op)
{
    const uint32_t die = layout.dieOf(op);
    --dieLoads[die];
    if (op.kind == Kind::Read && op.owner != FlashOp::Owner::Collection) {
        reads[die].erase(Reads::s_iterator_to(op));
    }
    ops.give(op);
}

bool
Flash::beingRead(uint32_t group) const
{
    const Reads &all = reads[layout.dieOf(group)];
    return std::any_of(all.begin(), all.end(), [group](const FlashOp &read) {
        return read.group == group;
    });
}

bool
Flash::repair(uint32_t group, uint64_t badPlanes)
{
    std::vector<uint32_t> *pools =
        &spares[size_t(layout.dieOf(group)) * layout.planes];
    const auto bad = [=](uint32_t plane) { return badPlanes >> plane & 1; };
    bool possible = true;
    for (uint32_t plane = 0; plane < layout.planes; ++plane) {
        possible &= !bad(plane) || !pools[plane].empty();
    }
    for (uint32_t plane = 0; plane < layout.planes; ++plane) {
        if (possible && bad(plane)) {
            blockOf(group, plane) = pools[plane].back();
            pools[plane].pop_back();
            remapped = true;
        } else if (!possible && !bad(plane)) {
            pools[plane].push_back(blockOf(group, plane));
        }
    }
    return possible;
}

void
Flash::writeStartingState(bool asFilled)
{
    for (uint32_t die = 0; die < layout.dies; ++die) {
        CellArray &cells = backend.die(die).cells();
        if (asFilled && !remapped) {
            cells.startProgrammed(layout.slcGroups, space.groupsFilled(die));
            const uint32_t last = layout.slcGroups + space.groupsFilled(die);
            writeStartingState(die, last, last + 1);
        } else {
            cells.makeDense();
            writeStartingState(die, 0, layout.groupsPerDie);
        }
    }
}

/** For the die's groups from `from` until `to`. */
void
Flash::writeStartingState(uint32_t die, uint32_t from, uint32_t to)
{
    const uint32_t first = die * layout.groupsPerDie;
    for (uint32_t group = first + from; group < first + to; ++group) {
        const GroupShape &shape = layout.shapeOf(group);
        const uint32_t wordLines = space.slotsUsed(group) / shape.wordLine;
        CellArray &cells = backend.die(die).cells();
        for (uint32_t plane = 0; plane < layout.planes && plane < wordLines;
             ++plane) {
            BlockState &block = cells.block(addressOf(group, {plane, 0, 0}));
            block.nextPage = divideUp(wordLines - plane, layout.planes) *
                             shape.wordLinePages;
            block.programs = 1;
            block.slc = layout.isSlc(group);
        }
    }
}

void
Flash::offerStartingTags()
{
    for (uint32_t die = 0; die < layout.dies; ++die) {
        std::vector<uint32_t> groupOf(size_t(layout.blocksPerPlane) *
                                      layout.planes);
        for (uint32_t i = 0; i < layout.groupsPerDie * layout.planes; ++i) {
            const uint32_t group =
                die * layout.groupsPerDie + i / layout.planes;
            const uint32_t plane = i % layout.planes;
            if (space.slotsUsed(group) > 0) {
                const uint32_t block = addressOf(group, {plane, 0, 0}).block;
                groupOf[block * layout.planes + plane] = group;
            }
        }
        backend.die(die).cells().setStartingContents(
            [this, groupOf](PageAddress at, uint8_t *into) {
                startingTags(groupOf[at.block * layout.planes + at.plane], at,
                             into);
            });
    }
}

/** A page that has not been erased still has the labels it started with. */
void
Flash::startingTags(uint32_t group, PageAddress at, uint8_t *into) const
{
    const GroupShape &shape = layout.shapeOf(group);
    const uint32_t first = at.page / shape.wordLinePages * shape.row +
                           at.plane * shape.wordLine +
                           at.page % shape.wordLinePages * layout.slotsPerPage;
    for (uint32_t i = 0; i < layout.pageBytes / SectorBytes; ++i) {
        const Unit unit = space.unitAt(group, first + i / layout.unitSectors);
        const Tag tag = makeTag(
            {unit.value * layout.unitSectors + i % layout.unitSectors}, 0);
        std::memcpy(into + i * sizeof tag, &tag, sizeof tag);
    }
}

} // namespace gemflash
