#include "gemflash/gem5/syscalls/shared_maps.hh"

#include "cpu/thread_context.hh"
#include "mem/page_table.hh"
#include "mem/se_translating_port_proxy.hh"
#include "sim/mem_state.hh"
#include "sim/system.hh"

namespace gem5::flash
{
namespace
{

ThreadContext *
liveThreadOf(System &system, const SharedMaps::Map &map)
{
    for (ThreadContext *thread : system.threads) {
        if (thread->status() != ThreadContext::Halted &&
            thread->getProcessPtr()->memState == map.memory.lock()) {
            return thread;
        }
    }
    return nullptr;
}

} // namespace

bool
SharedMaps::shows(const File &file) const
{
    return std::any_of(maps.begin(), maps.end(), [&](const Map &map) {
        return map.file == file && !map.memory.expired();
    });
}

bool
SharedMaps::covers(const Process &process, Addr start, uint64_t bytes) const
{
    return std::any_of(maps.begin(), maps.end(), [&](const Map &map) {
        return map.memory.lock() == process.memState &&
               (start - map.start < map.bytes || map.start - start < bytes);
    });
}

void
SharedMaps::remove(const Process &process, Addr start, uint64_t bytes)
{
    const Addr end = start + roundUp(bytes, process.pTable->pageSize());
    for (const Map &map : std::exchange(maps, {})) {
        const Addr mapEnd = map.start + map.bytes;
        const auto keep = [&](Addr from, Addr to) {
            if (from < to) {
                maps.push_back({map.memory, from, to - from, map.file,
                                map.offset + (from - map.start),
                                map.sizeThen});
            }
        };
        if (map.memory.lock() == process.memState) {
            keep(map.start, std::min(start, mapEnd));
            keep(std::max(end, map.start), mapEnd);
        } else if (!map.memory.expired()) {
            maps.push_back(map);
        }
    }
}

void
SharedMaps::inherit(const Process &parent, const Process &child)
{
    for (Map map : std::vector(maps)) {
        if (map.memory.lock() == parent.memState &&
            child.memState != parent.memState) {
            map.memory = child.memState;
            maps.push_back(map);
        }
    }
}

void
SharedMaps::update(System &system, const File &file,
                   const gemflash::FileSpan &span, const uint8_t *data) const
{
    for (const Map &map : maps) {
        ThreadContext *thread =
            map.file == file ? liveThreadOf(system, map) : nullptr;
        if (!thread) {
            continue;
        }
        EmulationPageTable &table = *thread->getProcessPtr()->pTable;
        const SETranslatingPortProxy memory(thread);
        const uint64_t end = std::min(span.end(), map.offset + map.bytes);
        for (uint64_t at = std::max(span.offset, map.offset), next = 0;
             at < end; at = next) {
            next = std::min(end, table.pageAlign(at) + table.pageSize());
            const Addr address = map.start + (at - map.offset);
            const bool copied = table.lookup(address) != nullptr;
            if (data && (copied || next > map.sizeThen)) {
                memory.tryWriteBlob(address, data + (at - span.offset),
                                    next - at);
            } else if (copied) {
                memory.tryMemsetBlob(address, 0, next - at);
            }
        }
    }
}

} // namespace gem5::flash
