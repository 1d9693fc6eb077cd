#include <fcntl.h>
#include <hdf5_hl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <catch2/catch.hpp>
#include <thread>

#include "scratch_folder.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/hdf5.hpp"
#include "support/hdf5_read.hpp"
#include "support/output_file.hpp"

using Catch::Contains;
using namespace nefsim;
using tests::ScratchFolder;

namespace {

constexpr auto decoders = Cache::Section::decoders;
constexpr std::uint64_t roomy = 1 << 30;

Digest key(int number) { return Digest().add(number); }

std::string entry_of(const ScratchFolder& folder, int number) {
    return folder / ("decoders/" + key(number).hex() + ".nefsim");
}

void set_age(const std::string& path, std::time_t hours) {
    const timespec then{std::time(nullptr) - 3600 * hours, 0};
    const std::array times{then, then};
    REQUIRE(utimensat(AT_FDCWD, path.c_str(), times.data(), 0) == 0);
}

}  // namespace

TEST_CASE("a file is replaced whole and read back") {
    const ScratchFolder folder;
    const std::string content("a\0b\n", 4);
    write_file(folder / "f", "something longer");
    write_file(folder / "f", content);
    CHECK(read_file(folder / "f", 4) == content);
    CHECK(folder.files() == std::vector<std::string>{"f"});

    CHECK_THROWS_WITH(read_file(folder / "f", 3), Contains("larger than the limit of 3 B"));
    CHECK_THROWS_WITH(read_file(folder / "g"), Contains("/g': No such file or directory"));
    CHECK_THROWS_WITH(read_file(folder.path()), Contains("Is a directory"));
    CHECK_THROWS_WITH(write_file(folder / "no/f", ""), Contains("cannot write") && Contains("No such file"));
}

TEST_CASE("a pipe is read to its end") {
    const ScratchFolder folder;
    REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
    const std::string content(30000, 'x');
    const std::jthread writer([&] {
        const Descriptor pipe(open((folder / "pipe").c_str(), O_WRONLY));
        [[maybe_unused]] const ssize_t written = write(pipe.get(), content.data(), content.size());
    });
    CHECK(read_file(folder / "pipe") == content);
}

TEST_CASE("sizes are described in binary units") {
    CHECK(describe_bytes(1023) == "1023 B");
    CHECK(describe_bytes(1536) == "1.5 KiB");
    CHECK(describe_bytes(1000 << 20) == "1000 MiB");
    CHECK(describe_bytes(UINT64_MAX) == "16 EiB");
}

TEST_CASE("datasets of any number type are read, and others are refused") {
    const ScratchFolder folder;
    const std::string path = folder / "a.h5";
    {
        const hdf5::Handle access = hdf5::file_access();
        const hdf5::Handle file(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access));
        const std::array<hsize_t, 2> shape{2, 3};
        const std::array<short, 6> values{1, -2, 3, 4, 5, 6};
        hdf5::check(H5LTmake_dataset_short(file, "w", 2, shape.data(), values.data()));
        hdf5::check(H5LTmake_dataset_string(file, "note", "text"));
    }
    CHECK(read_dataset(path, "/w") == Array{{2, 3}, {1, -2, 3, 4, 5, 6}});
    CHECK_THROWS_WITH(read_dataset(path, "/a/b"), Contains("no dataset '/a/b'") && Contains("/note, /w"));
    CHECK_THROWS_WITH(read_dataset(path, "note"), Contains("does not hold numbers"));
    write_file(folder / "b.h5", "1,2,3");
    CHECK_THROWS_WITH(read_dataset(folder / "b.h5", "w"), Contains("not an HDF5 file"));
}

TEST_CASE("the cache gives back what was put, by section and key") {
    const ScratchFolder folder;
    const Cache cache(folder / "not/yet/there", roomy);
    CHECK(!cache.get(decoders, key(1)));
    cache.put(decoders, key(1), "one");
    cache.put(decoders, key(2), "");
    CHECK(cache.get(decoders, key(1)) == "one");
    CHECK(cache.get(decoders, key(2)) == "");
    CHECK(!cache.get(Cache::Section::programs, key(1)));
    CHECK(cache.usage(decoders).entries == 2);
}

TEST_CASE("a damaged cache entry is a miss and gets replaced") {
    const ScratchFolder folder;
    const Cache cache(folder.path(), roomy);
    cache.put(decoders, key(1), "first value");
    cache.put(decoders, key(2), "other value");
    const std::string good = read_file(entry_of(folder, 1));
    const std::string of_another_key = read_file(entry_of(folder, 2));
    for (const std::string& bad : {std::string(), good.substr(0, 20), "F" + good.substr(1), of_another_key}) {
        write_file(entry_of(folder, 1), bad);
        CHECK(!cache.get(decoders, key(1)));
        cache.put(decoders, key(1), "first value");
        CHECK(cache.get(decoders, key(1)) == "first value");
    }
}

TEST_CASE("a cache that cannot be written holds nothing") {
    const ScratchFolder folder;
    write_file(folder / "file", "");
    const Cache cache(folder / "file/cache", roomy);
    cache.put(decoders, key(1), "one");
    CHECK(!cache.get(decoders, key(1)));
    CHECK(cache.clear().entries == 0);
}

TEST_CASE("threads that fill one cache never read a wrong value") {
    const ScratchFolder folder;
    const Cache cache(folder.path(), roomy);
    const auto value = [](int number) { return std::string(20000, static_cast<char>('a' + number)); };
    std::atomic<int> wrong = 0;
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            for (int i = 0; i < 200; ++i) {
                cache.put(decoders, key(i % 5), value(i % 5));
                if (cache.get(decoders, key(i % 3)).value_or(value(i % 3)) != value(i % 3)) ++wrong;
            }
        });
    }
    threads.clear();
    CHECK(wrong == 0);
    for (int i = 0; i < 5; ++i) CHECK(cache.get(decoders, key(i)) == value(i));
}

TEST_CASE("the entries used least recently go first, from any section") {
    const ScratchFolder folder;
    const std::string value(100000, 'x');
    {
        const Cache cache(folder.path(), 450000);
        for (int i = 1; i <= 4; ++i) {
            cache.put(decoders, key(i), value);
            set_age(entry_of(folder, i), 10 - i);
        }
        cache.put(Cache::Section::programs, key(1), value);
        set_age(folder / ("programs/" + key(1).hex() + ".nefsim"), 20);
        REQUIRE(cache.get(decoders, key(1)));
    }
    const Cache cache(folder.path(), roomy);
    CHECK(cache.usage(Cache::Section::programs).entries == 0);
    for (int i = 1; i <= 4; ++i) CHECK(cache.get(decoders, key(i)).has_value() == (i != 2));
}

TEST_CASE("clearing and trimming leave other people's files alone") {
    const ScratchFolder folder;
    const std::vector<std::string> theirs{"decoders/" + key(9).hex(), "programs/main.c", "thesis.tex"};
    REQUIRE((make_folders(folder / "decoders") && make_folders(folder / "programs")));
    for (const std::string& name : theirs) write_file(folder / name, "precious");
    const Cache cache(folder.path(), roomy);
    cache.put(decoders, key(1), "one");
    Cache(folder.path(), 0).trim();
    CHECK(!cache.get(decoders, key(1)));

    cache.put(Cache::Section::programs, key(1), "one");
    cache.put(decoders, key(1), "one");
    CHECK(cache.clear().entries == 2);
    CHECK(folder.files() == theirs);
}

TEST_CASE("the cache's limit is read from the environment") {
    const auto limit = [](const char* text) {
        setenv("NEFSIM_CACHE_LIMIT", text, 1);
        return Cache::default_limit();
    };
    CHECK(limit("1000") == 1000);
    CHECK(limit("500M") == 500 << 20);
    CHECK(limit("1.5 GiB") == 1536 << 20);
    CHECK(limit("2kb") == 2048);
    CHECK_THROWS_WITH(limit("plenty"), Contains("NEFSIM_CACHE_LIMIT is 'plenty'"));
    CHECK_THROWS_WITH(limit("-1"), Contains("not a size"));
    CHECK(limit("") == std::uint64_t{4} << 30);
}
