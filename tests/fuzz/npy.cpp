#include "model/formats/npy.hpp"

#include "fuzz/target.hpp"

using namespace nefsim::tests;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return fuzz(data, size, "16M",
                [](const std::string& bytes) { require_whole(nefsim::model::parse_npy(bytes, input_file())); });
}
