#include "sojourn/workflow/program.hpp"

#include <iostream>
#include <new>
#include <system_error>

#include "cli/command.hpp"
#include "cli/interrupts.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn {
namespace {

using cli::Status;

constexpr const char* out_of_memory =
    "out of memory; with a lower --memory-limit, what does not fit is named beforehand";

int fail(Status status, const char* message) {
  std::cerr << "sojourn: error: " << message << '\n';
  return static_cast<int>(status);
}

int run_words(std::vector<std::string> words, const std::optional<Walk>& walk) {
  using namespace cli;
  const Interrupts interrupts;
  try {
    const Status status = dispatch(
        {exact_command(), simulate_command(), lifetime_command(), run_command(), validate_command(),
         merge_command(), report_command(), audit_command(), show_command()},
        std::move(words), {.interrupts = interrupts, .walk = walk});
    if (!std::cout.flush()) return fail(Status::failure, "cannot write to standard output");
    return static_cast<int>(status);
  } catch (const Cancelled&) {
    std::cerr << "sojourn: interrupted\n";
    return interrupts.exit_status();
  }
}

}  // namespace

int run_program(int argc, char** argv, const std::optional<Walk>& walk) {
  try {
    return run_words({argv + 1, argv + argc}, walk);
  } catch (const InputError& error) {
    return fail(Status::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return fail(Status::bad_input, out_of_memory);
  } catch (const std::system_error& error) {
    const bool lacks_threads = error.code() == std::errc::resource_unavailable_try_again;
    return lacks_threads ? fail(Status::bad_input,
                                "a thread cannot be started within the limits of this process")
                         : fail(Status::failure, error.what());
  } catch (const std::exception& error) {
    return fail(Status::failure, error.what());
  }
}

}  // namespace sojourn
