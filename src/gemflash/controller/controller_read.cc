// A unit comes from the write buffer, else the read cache, else flash.

#include "gemflash/controller/controller.hh"

namespace gemflash
{

void
Controller::read(Request &request)
{
    const BlockCommand &command = request.command;
    const Sector last = command.first + command.sectors;
    const Unit first{command.first.value / layout.unitSectors};
    const Unit end{divideUp(last.value, layout.unitSectors)};
    request.pending = 1;
    request.newerTags.clear();
    Unit unit = first;
    if (!cache.enabled() && !buffer.holdsAny(first, end)) {
        unit =
            ftl->readRun(first, end, readToken(Reader::Request, request.id));
        request.pending += unit - first;
    }
    for (; unit < end; unit = unit + 1) {
        readUnit(request, unit);
    }
    if (settings.read_ahead > 0) {
        if (command.first == streamAt) {
            readAhead(end,
                      end + divideUp(settings.read_ahead, layout.unitBytes));
        } else {
            aheadTo = end;
        }
        streamAt = last;
    }
    if (--request.pending == 0) {
        endRead(request);
    }
}

void
Controller::readUnit(Request &request, Unit unit)
{
    const auto piece = [&] {
        return Piece(request.command, unit, layout.unitSectors);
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
    if (ftl->read(unit, readToken(Reader::Request, request.id))) {
        ++request.pending;
    } else {
        request.unmapped = true;
        deliver(request, piece(), nullptr, Origin::Nowhere);
    }
}

bool
Controller::readFromCache(Request &request, Unit unit)
{
    ReadCache::Line *line = cache.find(unit);
    stats.cacheHits += line && !line->stale;
    if (!line) {
        line = loadLine(unit);
    }
    if (!line || line->stale) {
        return false;
    }
    if (line->loading) {
        line->waiters.push_back(&request);
        ++request.pending;
    } else {
        cache.touch(*line);
        deliver(request, {request.command, unit, layout.unitSectors},
                line->tags.data(), Origin::Buffer);
    }
    return true;
}

/** Null if the unit is unmapped, or no line can be had. */
ReadCache::Line *
Controller::loadLine(Unit unit)
{
    ReadCache::Line *line = cache.claim(unit);
    if (line && !ftl->read(unit, readToken(Reader::Cache, 0))) {
        cache.loaded(*line, false);
        return nullptr;
    }
    return line;
}

void
Controller::readAhead(Unit first, Unit end)
{
    // Whole pages, or a stream of small reads would sense each many times.
    end.value -= end.value % layout.slotsPerPage;
    end = std::min(end, Unit{layout.hostUnits});
    for (Unit unit = std::max(first, aheadTo); unit < end; unit = unit + 1) {
        if (!buffer.find(unit) && !cache.find(unit) && loadLine(unit)) {
            ++stats.readAheadUnits;
        }
    }
    aheadTo = std::max(aheadTo, end);
}

void
Controller::unitsRead(const FlashOp &read)
{
    const auto id = uint32_t(read.token);
    switch (Reader(read.token >> 32)) {
        case Reader::Request:
            arrived(requests[id], read, read.unit, read.count, Origin::Flash);
            break;
        case Reader::Buffer:
            buffer.filled(id, read);
            break;
        case Reader::Cache:
            cacheLoaded(read);
    }
}

void
Controller::cacheLoaded(const FlashOp &read)
{
    for (uint32_t i = 0; i < read.count; ++i) {
        ReadCache::Line &line = *cache.find(read.unit + i);
        if (verify) {
            const Tag *tags = &read.tags[size_t(i) * layout.unitSectors];
            line.tags.assign(tags, tags + layout.unitSectors);
        }
        for (Request *request : line.waiters) {
            arrived(*request, read, line.unit, 1, Origin::Buffer);
        }
        cache.loaded(line, !read.failed);
    }
}

void
Controller::arrived(Request &request, const FlashOp &read, Unit unit,
                    uint32_t units, Origin origin)
{
    if (read.failed) {
        request.outcome = Outcome::MediaError;
    }
    if (delivers) {
        deliver(request, {request.command, unit, layout.unitSectors, units},
                verify ? &read.tags[(unit - read.unit) * layout.unitSectors]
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
Controller::deliver(Request &request, const Piece &piece, const Tag *unitTags,
                    Origin origin)
{
    for (uint32_t i = 0; verify && i < piece.sectors; ++i) {
        request.tags[piece.inRequest + i] =
            unitTags ? unitTags[piece.inUnit + i] : EmptyTag;
    }
    client->dataReady(request, piece.sectors, origin);
}

void
Controller::endRead(Request &request)
{
    for (const auto &[sector, tag] : request.newerTags) {
        request.tags[sector] = tag;
    }
    client->done(request);
}

} // namespace gemflash
