#pragma once

#include "gemflash/core/log.hh"
#include "gemflash/nand/cell_array.hh"
#include "gemflash/nand/die_stats.hh"
#include "gemflash/nand/page_times.hh"

namespace gemflash
{

/**
 * One NAND die (an ONFI LUN): registers, array and status. It has no events.
 * Each command is a call that gives the time at which it takes effect, and
 * the die works out when it will be ready. Data pointers may be null.
 */
class alignas(CacheLine) Die
{
  public:
    using Feature = std::array<uint8_t, 4>;

    explicit Die(const DieSettings &given);

    void start(const EventQueue &clock, uint64_t seed, uint32_t index,
               Contents contents);

    /** 00h, then the mode's opcode. */
    Violation read(Time now, PageAddress at, uint32_t column, ReadMode mode);
    /** 31h alone. */
    Violation readCacheNext(Time now);
    /** 3Fh. */
    Violation readCacheEnd(Time now);
    /** 06h-E0h; or 05h-E0h, with the selected plane. */
    Violation selectOutput(Time now, uint32_t plane, uint32_t column);
    Violation dataOut(Time now, uint32_t bytes, uint8_t *into);

    /** 80h; or for copyback 85h, which keeps what the register holds. */
    Violation openProgram(Time now, PageAddress at, uint32_t column,
                          bool copyback, bool slc);
    /** 85h, within a program. */
    Violation changeWriteColumn(uint32_t column);
    Violation dataIn(uint32_t bytes, const uint8_t *from);
    Violation confirmProgram(Time now, ProgramMode mode);

    // For a trusted controller, in die_trusted.cc.
    /** Counts a page of a read, and returns its tR. */
    Time sensePage(const PageAddress &at, bool partial, bool slc);
    /**
     * Reads those pages, and returns when that ends. `alone` is the plane that
     * reads on its own, or NoIndex.
     */
    Time readTrusted(Time now, Time length, uint32_t pages, uint32_t alone);
    /** Changes the cells of one plane of a program; false if that fails. */
    bool programWordLine(Time now, const PageAddress &at, uint32_t pages,
                         bool slc);
    /** Programs those word lines, and returns when that ends. */
    Time programTrusted(Time now, uint32_t page, uint32_t width, bool slc,
                        uint64_t failedPlanes);
    Time programTime(uint32_t page, bool slc) const
    {
        return slc ? _settings.t_prog_slc : times.program(page);
    }
    Time shortBusyTime() const { return tDbsy; }

    /** 60h, then D1h to queue the block or D0h to go. */
    Violation erase(Time now, PageAddress at, bool queue);
    /** Does nothing to an operation that would end first. */
    Violation suspend(Time now);
    Violation resume(Time now);
    void reset(Time now);
    /** Stays busy for `time`, as for the parameter page or a feature. */
    Violation occupy(Time now, Time time);
    Feature &feature(uint8_t address) { return features[address]; }

    /** Refuses a command: sets FAIL and drops a half-given sequence. */
    Violation refuse(Violation violation, PageAddress at);
    /** The address of the last command that was refused. */
    PageAddress refusedAt() const { return _refusedAt; }

    /** The status byte, for the whole die or for one plane. */
    uint8_t status(Time now, uint32_t plane = NoIndex) const;
    /** The truth, which a scheduler may learn only through status. */
    Time readyAt(uint32_t plane = NoIndex) const
    {
        return std::max(_readyAt, plane == NoIndex ? planesReadyAt
                                                   : planes[plane].readyAt);
    }
    Time arrayReadyAt() const { return std::max(_arrayReadyAt, readyAt()); }
    bool suspended() const { return parked.activity != Activity::None; }
    /** Whether the last program or erase failed in `plane`. */
    bool failedIn(uint32_t plane) const { return failed >> plane & 1; }
    uint32_t selectedPlane() const { return selected; }
    bool programOpen() const { return open; }
    /** The page that the open program will write. */
    PageAddress programTarget() const { return target; }

    const DieSettings &settings() const { return _settings; }
    const PageTimes &pageTimes() const { return times; }
    CellArray &cells() { return array; }
    DieStats &stats() { return _stats; }
    Readings readings() const;
    void resetStats();
    void setLog(Log *to) { log = to; }

  private:
    enum class Activity : uint8_t
    {
        None,
        Read,
        CacheRead,
        Program,
        CacheProgram,
        Erase
    };

    struct Register
    {
        bool full = false;
        /** Filled by 35h, so that it may be programmed back. */
        bool forCopyback = false;
        /** The columns that hold data. */
        uint32_t from = 0;
        uint32_t to = 0;
        PageBytes bytes;
    };

    struct Plane
    {
        /** Next to the array. */
        Register data;
        /** Next to the bus. */
        Register cache;
        /** Of a read that this plane does on its own. */
        Time readyAt = 0;
    };

    /** A program or erase that is suspended. */
    struct Parked
    {
        Activity activity = Activity::None;
        Time remaining = 0;
        uint64_t failed = 0;
    };

    /** Adds a plane to the command that is being given. */
    Violation enlist(Activity kind, PageAddress at);
    void dropSequence();
    void work(Time from, Time length);
    Time sense(Time from, bool toCache, bool partial);
    Time countSensing(Time from, Time length, uint32_t pages);
    /** `alone` is the plane that reads on its own, or NoIndex. */
    void endRead(Time end, uint32_t alone);
    void shiftToCache(Time now);
    bool touchesParked(PageAddress at) const;
    Violation checkWordLines() const;
    Violation commitProgram(Time now, bool cache);
    void programCells(Time now, size_t width);
    void startProgram(Time now, uint32_t page, uint32_t width, bool cache);
    void logPrograms(PageAddress at, uint32_t pages) const;

    // What every operation needs comes together, to spare the cache.
    DieSettings _settings;
    alignas(CacheLine) DieStats _stats;
    Time _readyAt = 0;
    Time _arrayReadyAt = 0;
    Time workedUntil = 0;
    /** A bit for each plane. */
    uint64_t failed = 0;
    uint64_t failedBefore = 0;
    Activity activity = Activity::None;
    bool slcProgram = false;
    uint8_t wordLinePages;
    /** The planes of the last program or erase. */
    uint32_t changingPlanes = 0;
    Time tDbsy;
    Log *log = nullptr;
    PageTimes times;
    CellArray array;

    Time planesReadyAt = 0;
    std::vector<Plane> planes;
    uint32_t selected = 0;
    uint32_t cursor = 0;
    Parked parked;

    /** The command that is being given, plane by plane. */
    Activity giving = Activity::None;
    std::vector<PageAddress> given;
    /** Where the present page of a one-shot word line starts in `given`. */
    size_t roundStart = 0;
    /** The data for each of `given`, when that is a program. */
    std::vector<PageBytes> latches;
    bool open = false;
    PageAddress target;
    /** The pages or blocks of the last checked program or erase. */
    std::vector<PageAddress> changing;
    /** The pages of the last read, from which 31h goes on. */
    std::vector<PageAddress> sensed;

    bool refused = false;
    PageAddress _refusedAt;
    std::map<uint8_t, Feature> features;
};

} // namespace gemflash
