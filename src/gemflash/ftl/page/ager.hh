#pragma once

#include "gemflash/ftl/page/page_tables.hh"
#include "gemflash/ftl/parts/domain_rotation.hh"
#include "gemflash/ftl/parts/move_sorter.hh"

namespace gemflash
{

/** Writes and collects in the tables alone, as if flash took no time. */
class Ager
{
  public:
    struct Write
    {
        Unit unit;
        Issuer issuer = {};
    };

    Ager(PageTables &aged, DomainRotation &order);

    /** Collects what is due, then writes up to `most` units from `draw`. */
    template <class Draw> uint64_t write(Draw &draw, uint64_t most = NoIndex)
    {
        serveNeedyDomains();
        return writeOnly(draw, most);
    }

    /** Writes what waits for the rest of its stream's program unit. */
    void flush();

    /**
     * Leaves the drive as a saturating host would find it. Without pacing no
     * domain is short. With it they all just are, and are in mid-victim.
     */
    template <class Draw> void conclude(Draw &draw)
    {
        for (uint32_t domain = 0; domain < cursors.size(); ++domain) {
            collect(domain);
        }
        // Collection goes by chunks here, so it is ahead by up to one.
        const uint64_t ahead = uint64_t(chunk) * cursors.size();
        for (uint64_t done = 0; collected && tables.pacer.enabled() &&
                                done < ahead &&
                                tables.pacer.pressure().shortfall < 0;) {
            done += writeOnly(draw, NoIndex);
        }
        // The drive's age is wear.pe_cycles, however it got here.
        tables.groups.forgetWear();
        tables.victims.forgetWear();
    }

    /** Slots, so far. */
    uint64_t programmed = 0;

  private:
    template <class Draw> uint64_t writeOnly(Draw &draw, uint64_t most)
    {
        if (gathering.size() > 1) {
            return gather(draw, most);
        }
        const uint32_t domain = nextDomain(0);
        const uint32_t point = rotation.pointIn(domain);
        units.resize(std::min<uint64_t>(
            most, tables.allocator.peek(domain, point).slots));
        for (Unit &unit : units) {
            unit = draw().unit;
        }
        place(domain, point);
        return units.size();
    }

    /** As the buffer does, until one stream has a program unit. */
    template <class Draw> uint64_t gather(Draw &draw, uint64_t most)
    {
        for (uint64_t drawn = 1; drawn <= most; ++drawn) {
            const Write write = draw();
            const uint32_t stream = tables.streamOf(write.unit, write.issuer);
            gathering[stream].push_back(write.unit);
            if (gathering[stream].size() >= tables.geometry.programUnit) {
                placeGathered(stream);
                return drawn;
            }
        }
        return most;
    }

    void placeGathered(uint32_t stream);
    uint32_t nextDomain(uint32_t stream);
    void place(uint32_t domain, uint32_t point);
    void serveNeedyDomains();
    void collect(uint32_t domain);
    void moveChunk(uint32_t domain, uint32_t victim);
    void moveInOrder(uint32_t domain, uint32_t victim);
    void moveSorted(uint32_t domain, uint32_t victim);
    void move(uint32_t victim, uint32_t point, const Resident *first,
              size_t count);
    template <class Place>
    void program(uint32_t domain, uint32_t point, size_t total, Place place);

    PageTables &tables;
    DomainRotation &rotation;
    /** The slots of a victim that are looked at in one go. */
    uint32_t chunk;
    /** By domain, the first slot of its victim that is yet to be. */
    std::vector<uint32_t> cursors;
    uint32_t lastDomain = 0;
    bool collected = false;
    std::vector<Unit> units;
    /** By stream. */
    std::vector<std::vector<Unit>> gathering;
    std::vector<Resident> residents;
    /** By domain. */
    std::vector<MoveSorter> sorters;
    std::vector<uint32_t> needy;
};

} // namespace gemflash
