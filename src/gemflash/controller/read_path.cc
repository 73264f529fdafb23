#include "gemflash/controller/read_path.hh"

namespace gemflash
{

ReadPath::ReadPath(const ControllerSettings &settings, const Geometry &shape,
                   uint64_t capacity, const WriteBuffer &writes,
                   ReadCache &lines, BufferStats &counters)
    : geometry(shape), streams(settings, shape, capacity),
      aheadOnly(settings.cachesOnlyAhead()),
      aheadReader(aheadOnly || settings.staging_rate > 0 ? Reader::Ahead
                                                         : Reader::Cache),
      buffer(writes), cache(lines), stats(counters)
{}

void
ReadPath::start(Ftl &below, ControllerClient &above, bool verifying)
{
    ftl = &below;
    client = &above;
    verify = verifying;
    delivers = verify || client->watchesData();
}

void
ReadPath::read(Request &request)
{
    const BlockCommand &command = request.command;
    const Unit first = firstUnitOf(command, geometry.unitSectors);
    const Unit end = endUnitOf(command, geometry.unitSectors);
    // This extra count keeps the request open until all of it is issued.
    request.pending = 1;
    request.newerTags.clear();
    Unit unit = first;
    if ((!cache.enabled() || (aheadOnly && cache.empty())) &&
        !buffer.holdsAny(first, end)) {
        unit = ftl->readRun(first, end, readToken(Reader::Request, request.id),
                            command.issuer);
        request.pending += unit - first;
    }
    for (; unit < end; unit = unit + 1) {
        readUnit(request, unit);
    }
    if (streams.enabled()) {
        readAhead(command);
    }

    if (--request.pending == 0) {
        endRead(request);
    }
}

void
ReadPath::readUnit(Request &request, Unit unit)
{
    const auto piece = [&] {
        return Piece(request.command, unit, geometry.unitSectors);
    };
    const WriteBuffer::Entry *entry = buffer.find(unit);
    if (entry && entry->has(piece())) {
        ++stats.readHits;
        if (entry->lost) {
            request.outcome = Outcome::MediaError;
        }
        deliver(request, piece(), entry->tags.data(), Origin::Buffer);
        return;
    }
    // The buffer has newer data for only part of the piece.
    if (entry && verify) {
        const Piece part = piece();
        for (uint32_t i = 0; i < part.sectors; ++i) {
            if (entry->present[part.inUnit + i]) {
                request.newerTags.emplace_back(part.inRequest + i,
                                               entry->tags[part.inUnit + i]);
            }
        }
    }
    if (!entry && cache.enabled() && readFromCache(request, unit)) {
        return;
    }
    if (ftl->read(unit, readToken(Reader::Request, request.id),
                  request.command.issuer)) {
        ++request.pending;
    } else if (zones && zones->holds(unit)) {
        ++stats.readHits;
        deliver(request, piece(), zones->tagsOf(unit), Origin::Buffer);
    } else {
        request.unmapped = true;
        deliver(request, piece(), nullptr, Origin::Nowhere);
    }
}

bool
ReadPath::readFromCache(Request &request, Unit unit)
{
    ReadCache::Line *line = cache.find(unit);
    stats.cacheHits += line && !line->stale;
    if (!line && !aheadOnly) {
        line = loadLine(unit, Reader::Cache, request.command.issuer);
    }
    if (!line || line->stale) {
        return false;
    }
    if (line->loading) {
        line->waiters.push_back(&request);
        ++request.pending;
    } else {
        cache.touch(*line);
        deliver(request, {request.command, unit, geometry.unitSectors},
                line->tags.data(), aheadOnly ? Origin::Flash : Origin::Buffer);
    }
    return true;
}

/** Null if the unit is unmapped, or no line can be had. */
ReadCache::Line *
ReadPath::loadLine(Unit unit, Reader reader, Issuer issuer)
{
    ReadCache::Line *line = cache.claim(unit);
    if (line && !ftl->read(unit, readToken(reader, 0), issuer)) {
        cache.loaded(*line, false);
        return nullptr;
    }
    return line;
}

void
ReadPath::readAhead(const BlockCommand &read)
{
    const auto [first, end] = streams.follow(read);
    for (Unit unit = first; unit < end; unit = unit + 1) {
        if (!buffer.find(unit) && !cache.find(unit) &&
            loadLine(unit, aheadReader, read.issuer)) {
            ++stats.readAheadUnits;
        }
    }
}

void
ReadPath::cacheLoaded(const FlashOp &read)
{
    for (uint32_t i = 0; i < read.count; ++i) {
        ReadCache::Line &line = *cache.find(read.unit + i);
        if (verify) {
            const Tag *tags = &read.tags[size_t(i) * geometry.unitSectors];
            line.tags.assign(tags, tags + geometry.unitSectors);
        }
        for (Request *request : line.waiters) {
            take(*request, read, line.unit, 1,
                 aheadOnly ? Origin::Flash : Origin::Buffer);
        }
        cache.loaded(line, !read.failed);
    }
}

/** Gives the request `units` of those that `read` has brought. */
void
ReadPath::take(Request &request, const FlashOp &read, Unit unit,
               uint32_t units, Origin origin)
{
    if (read.failed) {
        request.outcome = Outcome::MediaError;
    }
    if (delivers) {
        deliver(request, {request.command, unit, geometry.unitSectors, units},
                verify ? &read.tags[(unit - read.unit) * geometry.unitSectors]
                       : nullptr,
                origin);
    }
    request.pending -= units;
    if (request.pending == 0) {
        chargeFlash(request.clock, read, Stage::Map);
        endRead(request);
    }
}

/** `unitTags` is null for a unit that is unmapped. */
void
ReadPath::deliver(Request &request, const Piece &piece, const Tag *unitTags,
                  Origin origin)
{
    for (uint32_t i = 0; verify && i < piece.sectors; ++i) {
        request.tags[piece.inRequest + i] =
            unitTags ? unitTags[piece.inUnit + i] : EmptyTag;
    }
    client->dataReady(request, piece.sectors, origin);
}

void
ReadPath::endRead(Request &request)
{
    for (const auto &[sector, tag] : request.newerTags) {
        request.tags[sector] = tag;
    }
    client->done(request);
}

} // namespace gemflash
