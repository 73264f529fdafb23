#pragma once

#include "gemflash/ftl/page/page_tables.hh"
#include "gemflash/ftl/parts/domain_rotation.hh"

namespace gemflash
{

/** Programs new data wherever there is room, in one domain after another. */
class HostWriter
{
  public:
    HostWriter(const FtlSettings &settings, OpBuilder &builder,
               PageTables &tables, FtlStats &counters)
        : rotation(settings, builder, tables.allocator, tables.pacer,
                   tables.separator, counters),
          ops(builder), allocator(tables.allocator), stats(counters)
    {}

    /** Returns how many units it took from the front; 0 if out of room. */
    size_t program(const UnitWrite *units, size_t count, FlashOp::Owner owner)
    {
        const uint32_t domain = rotation.nextDomain(units[0].stream);
        if (domain == NoIndex) {
            return 0;
        }
        lastDomain = domain;
        const uint32_t point = rotation.pointIn(domain);
        if (count > 1) {
            count =
                std::min<size_t>(count, allocator.peek(domain, point).slots);
        }
        const Extent extent = allocator.allocate(domain, point, count);
        const OpBuilder::Site site = ops.siteOf(extent.group);
        const uint32_t wordLine = allocator.shapeOf(point).wordLine;
        if (point == Separator::SlcPoint) {
            stats.slcUnits += count;
        }
        for (uint32_t first = 0; first < extent.slots; first += wordLine) {
            FlashOp &op = ops.program(site, extent.offset + first, owner);
            for (size_t i = first; i < first + wordLine && i < count; ++i) {
                const UnitWrite &one = units[i];
                ops.addMember(op, i - first,
                              {one.unit, one.token | (one.lost ? LostFlag : 0),
                               one.issuer},
                              one.tags);
            }
            ops.send(op, Transaction::Priority::Ordered);
        }
        return count;
    }

    // A member of its programs carries its UnitWrite's `token` and `lost`.
    static uint32_t tokenOf(const FlashOp::Member &member)
    {
        return member.token & ~LostFlag;
    }
    static bool isLost(const FlashOp::Member &member)
    {
        return member.token & LostFlag;
    }

    DomainRotation rotation;
    /** Where program() last found room. */
    uint32_t lastDomain = 0;

  private:
    static constexpr uint32_t LostFlag = uint32_t(1) << 31;

    OpBuilder &ops;
    Allocator &allocator;
    FtlStats &stats;
};

} // namespace gemflash
