#include "gemflash/workload/fio/layout.hh"

#include <algorithm>
#include <cmath>

namespace gemflash
{
namespace
{

constexpr uint64_t FileAlignment = 1 << 20;

Wide
roundedUp(Wide bytes, uint64_t step)
{
    return (bytes + step - 1) / step * step;
}

/** Rounds to the nearest hundredth of a percent first, to be exact. */
uint64_t
shareOf(uint64_t whole, double share)
{
    return uint64_t(Wide(whole) * uint64_t(std::llround(share * 1e4)) / 10000);
}

/** Each copy's offset in its files. A percentage is rounded up to a block. */
Wide
offsetOf(const FioRules &rules, uint64_t fileBytes, uint32_t copy)
{
    const JobShape::Extent &first = rules.shape.offset;
    const JobShape::Extent &step = rules.shape.increment;
    const Wide offset =
        first.bytes + shareOf(fileBytes, first.share) +
        Wide(step.bytes + shareOf(fileBytes, step.share)) * copy;
    return first.share + step.share > 0 ? roundedUp(offset, rules.leastOfAll)
                                        : offset;
}

} // namespace

FileLayout::FileLayout(const FioRules &rules, uint64_t capacitySectors,
                       uint32_t copy)
{
    const JobConfig &job = rules.config;
    const uint64_t capacity = capacitySectors * SectorBytes;
    const JobShape::Extent size =
        rules.shape.size.value_or(JobShape::Extent{});
    const uint64_t filesize =
        job.filesize.empty() ? 0 : fioAmount("filesize", job.filesize);
    const char *sizeKey = filesize ? "filesize" : "size";
    // With no size in bytes, the files divide the drive among them.
    const bool fills = !filesize && !size.bytes;
    const uint64_t share = capacitySectors / job.nrfiles * SectorBytes;
    const uint64_t fileBytes = filesize ? filesize : share;

    const Wide start =
        offsetOf(rules, job.raw_device ? share : fileBytes, copy);
    if (start >= (size.bytes && !filesize ? capacity : fileBytes)) {
        refuseSetting(copy ? "offset_increment" : "offset",
                      "the job would start past " +
                          (filesize ? "its filesize; lower it"
                                    : driveEnd(capacitySectors)));
    }
    offset = uint64_t(start);
    if (offset && rules.shape.trimsFirst && rules.shape.random) {
        refuseSetting(copy ? "offset_increment" : "offset",
                      "with one, fio's randtrimwrite does not write what it "
                      "trims; remove it");
    }
    region = size.bytes && !filesize ? size.bytes / job.nrfiles
                                     : fileBytes - offset;
    if (size.share > 0 && size.share < 1) {
        region = std::min(region, shareOf(fileBytes, size.share));
        region -= region % rules.leastOfAll;
    }

    const auto [first, copyStep, step] =
        job.files_at.empty()
            ? std::array<uint64_t, 3>{0, 0,
                                      fills
                                          ? share
                                          : uint64_t(roundedUp(offset + region,
                                                               FileAlignment))}
            : placementOf(job.files_at);
    const Wide last = first + Wide(copyStep) * copy +
                      Wide(step) * (job.nrfiles - 1) + offset;
    if (last + region > capacity) {
        const uint64_t files =
            uint64_t(copyStep ? job.numjobs : 1) * (step ? job.nrfiles : 1);
        const std::string what = filesize ? job.filesize : job.size;
        refuseSetting(
            sizeKey,
            (copyStep && job.numjobs > 1
                 ? format("%u copies of %s lie side by side, as each has its "
                          "own file, and reach",
                          job.numjobs, what.c_str())
             : files > 1 || first ? "the files lie side by side, and with " +
                                        what + " they reach"
                                  : what + " reaches") +
                " past " + driveEnd(capacitySectors));
    }
    firstFile = first + copyStep * copy;
    fileStep = step;
    // fio's null engine, the judge of this code, stretches a file to `size`.
    const uint64_t fileEnd =
        std::max(fills || filesize ? fileBytes : offset + region,
                 size.bytes / job.nrfiles);
    const auto toDriveEnd = uint64_t(capacity - last);
    reach =
        job.raw_device ? toDriveEnd : std::min(fileEnd - offset, toDriveEnd);

    const JobShape::Extent ioSize =
        rules.shape.ioSize.value_or(JobShape::Extent{});
    const uint64_t all =
        shareOf(region, ioSize.share > 0 ? ioSize.share : 1) * job.nrfiles;
    passBytes = size.bytes ? std::min(size.bytes, all) : all;
    ioBytes = ioSize.bytes;
    for (const Op op : rules.placing()) {
        if (rules.largest(op) > region) {
            refuseSetting(sizeKey, sizeText(region) +
                                       " is less than one request of " +
                                       sizeText(rules.largest(op)) +
                                       "; raise it, or use smaller requests");
        }
    }
}

} // namespace gemflash
