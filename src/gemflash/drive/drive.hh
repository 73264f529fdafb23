#pragma once

#include "gemflash/drive/recorder.hh"
#include "gemflash/drive/ssd.hh"

namespace gemflash
{

/** A whole drive with its own clock, wired as gem5's NvmeSsd wires one. */
class Drive
{
  public:
    Drive(const SettingTexts &texts, const StartOptions &options);

    /** Checks its settings, and gives sizes and times. Builds nothing. */
    static Readings facts(const SettingTexts &texts,
                          const StartOptions &options = {});
    /** The keys of those that its FTL does not follow. */
    static std::vector<std::string>
    unusedSettings(const SettingTexts &texts, const StartOptions &options);

    EventQueue &events() { return queue; }
    Ssd &ssd() { return _ssd; }
    /** Keeps a process alive for as long as its events could still run. */
    void keep(std::shared_ptr<Process> guest)
    {
        guests.push_back(std::move(guest));
    }

    void traceBusTo(const std::string &file);
    /** After any traceBusTo(). Without one, the cycles go to `busFile`. */
    const Recorder &record(const std::string &busFile, Time start, Time end);

    /** Ends a run, as Ssd::finish() does, and completes the bus trace. */
    void finish(Ssd::Ending ending);
    /** Writes out the bus trace and the timeline's, or throws OutputError. */
    void flushFiles();

  private:
    EventQueue queue;
    std::deque<Die> dies;
    std::deque<Channel> channels;
    Ssd _ssd;
    std::optional<BusTrace> trace;
    std::optional<Recorder> recorder;
    std::vector<std::shared_ptr<Process>> guests;
};

} // namespace gemflash
