// Checks Archive itself. It prints a line for each thing that it finds.

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "gemflash/core/errors.hh"
#include "gemflash/core/image_file.hh"

namespace
{

using namespace gemflash;

/** In memory it has 16 bytes, of which 7 are padding. */
struct Listed
{
    uint64_t wide = 0;
    uint8_t narrow = 0;
    inline static uint32_t versionSeen = 0;

    void visit(Archive &archive)
    {
        versionSeen = archive.version();
        archive(wide, narrow);
        archive.version1Padding(7);
    }
};

/** As a user's policy may have: the same, with no visit(). */
struct Unlisted
{
    uint64_t wide = 0;
    uint8_t narrow = 0;
};

/** Also a user's: it lists its fields, but knows nothing of the padding. */
struct Unpadded : Unlisted
{
    void visit(Archive &archive) { archive(narrow, wide); }
};

constexpr const char *File = "archive";
constexpr uint64_t HeaderBytes = 40;

template <class Value>
void
save(Value value)
{
    saveImage(File, [&](Archive &archive) { archive(value); });
}

template <class Value>
Value
load()
{
    Value value{};
    loadImage(File, [&](Archive &archive) { archive(value); });
    return value;
}

template <class Value>
void
printStoredSize(const char *name, Value value)
{
    save(value);
    std::printf("%s: %lu bytes\n", name,
                std::filesystem::file_size(File) - HeaderBytes);
}

/** The checksum leaves out the header, so this keeps the file valid. */
void
markAsVersion1()
{
    std::fstream(File, std::ios::in | std::ios::out).seekp(20).put(1);
}

void
printRefusal(const std::function<void(Archive &)> &visit)
{
    try {
        loadImage(File, visit);
    } catch (const InputError &error) {
        std::printf("refused: %s\n", error.what());
    }
}

/** Records of 9 bytes straddle every edge of the file's buffer. */
void
checkManyRecords()
{
    std::vector<Listed> many(100000);
    for (size_t i = 0; i < many.size(); ++i) {
        many[i] = {i * 0x0101010101, uint8_t(i)};
    }
    save(many);
    const auto loaded = load<std::vector<Listed>>();
    size_t right = 0;
    for (size_t i = 0; i < loaded.size(); ++i) {
        right += loaded[i].wide == many[i].wide &&
                 loaded[i].narrow == many[i].narrow;
    }
    std::printf("%zu records came back\n", right);
}

void
checkSections()
{
    saveImage(File, [](Archive &archive) {
        std::array<Unlisted, 2> raw{{{1, 2}, {3, 4}}};
        archive.section("mine", [&](Archive &own) { own(raw); });
    });
    markAsVersion1();
    std::array<Listed, 2> listed;
    for (const char *key : {"other", "mine"}) {
        loadImage(File, [&](Archive &archive) {
            archive.section(key, [&](Archive &own) { own(listed); });
        });
        std::printf("%s: %lu %u in version %u\n", key, listed[1].wide,
                    listed[1].narrow, Listed::versionSeen);
        Listed::versionSeen = 0;
    }
    std::array<Unpadded, 2> theirs;
    loadImage(File, [&](Archive &archive) {
        archive.policySection("mine", [&](Archive &own) { own(theirs); });
    });
    std::printf("a policy's: %lu %u\n", theirs[1].wide, theirs[1].narrow);
    printRefusal([&](Archive &archive) {
        archive.section("mine", [&](Archive &own) { own(listed, listed); });
    });
}

} // namespace

int
main()
{
    printStoredSize("struct", Listed());
    printStoredSize("array", std::array<Listed, 2>());
    printStoredSize("nested", std::vector<std::array<Listed, 2>>(2));
    printStoredSize("deque", std::deque<Listed>(2));
    printStoredSize("raw", Unlisted());
    checkManyRecords();
    Listed::versionSeen = 0;
    checkSections();
    save(uint32_t(0));
    printRefusal([](Archive &) {});
    printRefusal([](Archive &archive) { Listed().visit(archive); });
}
