-- Adds mttrace to nvim-dap. Load this from init.lua, with dofile().
-- To go backwards, call require("dap").step_back() or reverse_continue().
local dap = require("dap")

dap.adapters.mttrace = { type = "executable", command = "mttrace", args = { "debug", "--dap" } }

for _, language in ipairs({ "c", "cpp" }) do
	dap.configurations[language] = dap.configurations[language] or {}
	table.insert(dap.configurations[language], {
		name = "Open a trace",
		type = "mttrace",
		request = "launch",
		trace = function()
			return vim.fn.input("Trace: ", vim.fn.getcwd() .. "/", "file")
		end,
	})
end
