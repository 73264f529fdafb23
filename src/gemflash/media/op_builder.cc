#include "gemflash/media/op_builder.hh"

#include <algorithm>

namespace gemflash
{

using Kind = Transaction::Kind;

OpBuilder::OpBuilder(const Geometry &shape, Backend &below, bool verifying)
    : geometry(shape), backend(below), verify(verifying), blocks(shape, below),
      loads(shape.domains), reads(shape.domains)
{
    for (uint32_t offset = 0; offset < geometry.normal.row; ++offset) {
        firstRow.push_back(geometry.place(geometry.normal, offset));
    }
}

inline void
OpBuilder::aimAtMember(FlashOp &op, const Site &site, uint32_t member) const
{
    const uint32_t die = geometry.dieOfDomain(site.domain, member);
    op.channel = die / geometry.diesPerChannel;
    op.die = die % geometry.diesPerChannel;
    op.at.block = blocks.blockAt(site.group, site.inDomain,
                                 member * geometry.planes + op.at.plane);
}

void
OpBuilder::refuseAim(uint32_t group, uint32_t offset) const
{
    throw RunError(format("chose offset %u of group %u, but there are %u "
                          "groups of %u slots",
                          offset, group, geometry.groups(),
                          uint32_t(geometry.normal.slots)));
}

/** An operation on the page that has the group's slot at `offset`. */
inline FlashOp &
OpBuilder::make(Kind kind, FlashOp::Owner owner, const Site &site,
                uint32_t offset)
{
    if (site.domain >= geometry.domains || offset >= geometry.normal.slots) {
        refuseAim(site.group, offset);
    }
    FlashOp &op = pool.take();
    const bool slc = site.inDomain < geometry.slcGroups;
    const uint32_t row = offset / geometry.normal.row;
    SlotPlace place = firstRow[offset - row * geometry.normal.row];
    if (slc || geometry.isStriped()) {
        place = geometry.place(slc ? geometry.slc : geometry.normal, offset);
        op.at = {place.lane % geometry.planes, 0, place.page};
        aimAtMember(op, site, place.lane / geometry.planes);
    } else {
        op.channel = site.channel;
        op.die = site.dieOnChannel;
        op.at = {place.lane,
                 blocks.blockAt(site.group, site.inDomain, place.lane),
                 place.page + row * geometry.normal.wordLinePages};
    }

    ++loads[site.domain];
    op.kind = kind;
    op.slc = slc;
    op.retry = 0;
    op.column = place.slot * geometry.unitBytes;
    op.owner = owner;
    op.lost = op.readsBadly = op.rebuilt = false;
    op.searched = 0;
    op.group = site.group;
    op.first = geometry.slotAt(site.group, offset);
    return op;
}

FlashOp &
OpBuilder::read(const Site &site, uint32_t offset, FlashOp::Owner owner,
                Issuer issuer)
{
    FlashOp &op = make(Kind::Read, owner, site, offset);
    op.bytes = geometry.unitBytes;
    op.count = 1;
    op.issuer = issuer;
    if (owner != FlashOp::Owner::Collection) {
        reads[site.domain].push_back(op);
    }
    return op;
}

bool
OpBuilder::extend(FlashOp &read, Slot slot) const
{
    if (read.column + read.bytes == geometry.pageBytes ||
        slot != read.first + read.count) {
        return false;
    }
    ++read.count;
    read.bytes += geometry.unitBytes;
    return true;
}

FlashOp &
OpBuilder::program(const Site &site, uint32_t offset, FlashOp::Owner owner)
{
    FlashOp &op = make(Kind::Program, owner, site, offset);
    op.bytes = geometry.pageBytes;
    op.members.clear();
    if (verify) {
        op.tags.assign(size_t(geometry.shapeOf(site.group).wordLine) *
                           geometry.unitSectors,
                       EmptyTag);
    }
    return op;
}

void
OpBuilder::addMember(FlashOp &program, uint32_t index,
                     const FlashOp::Member &member, const Tag *tags) const
{
    if (tags) {
        std::copy_n(tags, geometry.unitSectors,
                    &program.tags[size_t(index) * geometry.unitSectors]);
    }
    program.members.push_back(member);
}

void
OpBuilder::copyBack(FlashOp &program, Slot source) const
{
    const uint32_t group = geometry.groupOf(source);
    program.kind = Kind::Copyback;
    program.source = blocks.addressOf(
        group,
        geometry.place(geometry.normal, source - geometry.slotAt(group, 0)));
}

void
OpBuilder::aimAtParity(FlashOp &op) const
{
    const uint32_t stripe =
        op.at.page / geometry.shapeOf(op.group).wordLinePages;
    aimAtMember(op, siteOf(op.group), geometry.parityMember(stripe));
}

FlashOp *
OpBuilder::erase(uint32_t group, uint32_t lane)
{
    if (group >= geometry.groups()) {
        refuseAim(group, 0);
    }
    if (lane >= geometry.stripeDies * geometry.planes) {
        throw RunError(format("chose to erase lane %u, of %u", lane,
                              geometry.stripeDies * geometry.planes));
    }
    const Site site = siteOf(group);
    const PageAddress at = blocks.addressOf(group, {lane, 0, 0});
    const uint32_t member = lane / geometry.planes;
    Die &die = backend.die(geometry.dieOfDomain(site.domain, member));
    if (die.cells().checkErase(at) == Violation::WornOut) {
        return nullptr;
    }
    FlashOp &op = make(Kind::Erase, FlashOp::Owner::Collection, site, 0);
    op.at = at;
    aimAtMember(op, site, member);
    op.bytes = 0;
    return &op;
}

void
OpBuilder::send(FlashOp &op, Transaction::Priority priority)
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
    if (programObserver && op.kind == Kind::Program &&
        op.owner != FlashOp::Owner::Parity) {
        programObserver->programSent(op);
    }
}

void
OpBuilder::retire(FlashOp &op)
{
    const uint32_t domain = geometry.domainOf(op);
    --loads[domain];
    if (op.kind == Kind::Read && op.owner != FlashOp::Owner::Collection) {
        reads[domain].erase(Reads::s_iterator_to(op));
    }
    pool.give(op);
}

bool
OpBuilder::beingRead(uint32_t group) const
{
    const Reads &all = reads[geometry.domainOf(group)];
    return std::any_of(all.begin(), all.end(), [group](const FlashOp &read) {
        return read.group == group;
    });
}

} // namespace gemflash
