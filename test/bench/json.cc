// Builds, prints and parses documents with JSON for Modern C++.
#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>

int
main(int argc, char **argv)
{
	int scale = argc > 1 ? std::stoi(argv[1]) : 10;
	size_t total = 0;

	for (int round = 0; round < scale; round++) {
		nlohmann::json orders;

		for (int i = 0; i < 3000; i++)
			orders.push_back({{"id", i * 7919 + round},
			    {"customer",
				"customer " + std::to_string(i * 31 % 977)},
			    {"price", i * 0.37}, {"items", {i, i % 13, i % 7}},
			    {"paid", i % 3 == 0}});
		for (const auto &order : nlohmann::json::parse(orders.dump(2)))
			total += order["customer"].get<std::string>().size() +
			    order["items"][1].get<size_t>();
	}
	std::printf("%zu\n", total);
}
