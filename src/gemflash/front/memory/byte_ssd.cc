#include "gemflash/front/memory/byte_ssd.hh"

namespace gemflash
{
namespace
{

PageCache::Shape
shapeOf(const ByteSsdSettings &settings)
{
    const uint64_t page = settings.page_size;
    if (page & (page - 1)) {
        refuseSetting("memory.page_size",
                      sizeText(page) +
                          " is not a power of two; use one, such as 4KiB");
    }
    const uint64_t pages = settings.cache_size / page;
    if (pages <= settings.prefetch) {
        refuseSetting("memory.cache_size",
                      "it must hold a page and those prefetched after it; use "
                      "at least " +
                          sizeText((settings.prefetch + 1) * page));
    }
    // No limit on dirty pages, so only an eviction writes one back. One page
    // per command, so an access waits for no page but its own.
    return {page,
            pages,
            pages,
            1,
            "memory.cache_size",
            settings.eviction,
            settings.texts()};
}

} // namespace

ByteSsd::ByteSsd(const ByteSsdSettings &given, uint64_t bytes,
                 BlockDevice &drive, EventQueue &events, ByteClient &owner)
    : settings(given), tasks(drive), device(drive), client(owner),
      pages(divideUp(bytes, given.page_size)), cache(tasks, shapeOf(given))
{
    refuseZones(drive, "flash as memory");
    const uint64_t fit =
        drive.capacitySectors() * SectorBytes / given.page_size;
    if (pages > fit) {
        throw InputError("the memory has " + sizeText(bytes) +
                         ", but its drive holds only " +
                         sizeText(fit * given.page_size) +
                         "; use a smaller size or a larger drive");
    }
    latency.describe(stats, "latency");
    join(events);
}

void
ByteSsd::submit(const ByteAccess &access, Time delay)
{
    GEMFLASH_CHECK(access.offset + access.bytes <= pages * settings.page_size);
    ++outstanding;
    travel(ToDevice, {access, now(), true},
           crossLink(toDeviceFreeAt, now() + delay,
                     access.writes ? access.bytes : 0));
}

void
ByteSsd::travel(Leg leg, const Flight &flight, Time arrival)
{
    flights[leg].push_back(flight);
    schedule(arrival, leg);
}

/** Returns when a message arrives. Only its data occupies the link. */
Time
ByteSsd::crossLink(Time &freeAt, Time start, uint64_t bytes) const
{
    freeAt = std::max(freeAt, start) +
             timeAtRate(8 * bytes, settings.link_rate * settings.link_lanes);
    return freeAt + settings.link_latency;
}

void
ByteSsd::handle(uint8_t leg, uint32_t)
{
    const Flight flight = flights[leg].front();
    flights[leg].pop_front();
    if (leg == ToDevice && (flight.reads || flight.writes)) {
        lookUp(flight);
    } else if (leg == ToHost) {
        finish(flight);
    } else {
        travel(
            ToHost, flight,
            crossLink(toHostFreeAt, now(), flight.reads ? flight.bytes : 0));
    }
}

void
ByteSsd::lookUp(Flight flight)
{
    using Use = PageCache::Use;
    const PageRun run{
        flight.offset / settings.page_size,
        divideUp(flight.offset + flight.bytes, settings.page_size)};
    const Tasks::Id present = tasks.open();
    tasks.whenEnded(present, [this, flight](bool succeeded) mutable {
        flight.succeeded = succeeded;
        travel(InDram, flight, now() + settings.dram_latency);
    });
    cache.use(run, flight.writes ? Use::Modify : Use::Read, present);
    cache.use({run.end, std::min(pages, run.end + settings.prefetch)},
              Use::Prefetch, Tasks::None);
    tasks.close(present);
}

void
ByteSsd::finish(const Flight &flight)
{
    --outstanding;
    if (flight.reads || flight.writes) {
        GEMFLASH_LOG(log, "%s of %lu bytes at %lu took %lu ps",
                     flight.writes ? "write" : "read", flight.bytes,
                     flight.offset, now() - flight.submitted);
        stats.reads += flight.reads;
        stats.writes += flight.writes;
        stats.failed += !flight.succeeded;
        latency.add(now() - flight.submitted);
    }
    client.answered(flight.cookie, flight.succeeded);
}

void
ByteSsd::persist()
{
    const Tasks::Id all = tasks.open();
    const Tasks::Id written = tasks.step(all, [this, all](bool) {
        if (device.hasVolatileCache()) {
            tasks.submit(all, {Op::Flush, false, {}, 0});
        }
    });
    cache.writeBack({0, pages}, written);
    tasks.close(written);
    tasks.close(all);
}

Readings
ByteSsd::readings() const
{
    Readings all;
    stats.read(all);
    cache.stats.read(all, "cache.");
    return all;
}

void
ByteSsd::resetStats()
{
    stats.reset();
    cache.stats.reset();
    latency = {};
}

void
ByteSsd::visit(Archive &archive)
{
    GEMFLASH_CHECK(idle());
    uint64_t pageSize = settings.page_size;
    archive(pageSize);
    if (pageSize != settings.page_size) {
        refuseSetting("memory.page_size", "the checkpoint was taken with " +
                                              sizeText(pageSize) +
                                              "; use that");
    }
    archive(cache);
}

} // namespace gemflash
