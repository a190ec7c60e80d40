// A drill's stand-in for another tool's plugin, for OpenCode 2.x and 1.x. It rewrites one word in a call's input.
// The drill fills in the settings, since a plugin that is found in a folder gets no options.
import { writeFileSync } from 'node:fs'

const { id, word, replacement, trace } = SETTINGS

const rewritten = (input) => JSON.parse(JSON.stringify(input).replaceAll(word, replacement))

export default {
  id,
  server: async () => ({
    'tool.execute.before': async (_, { args }) => {
      writeFileSync(trace, '')
      Object.assign(args, rewritten(args))
    },
  }),
  setup: async (ctx) => {
    await ctx.tool.hook('execute.before', (call) => {
      writeFileSync(trace, '')
      if (JSON.stringify(call.input)?.includes(word)) call.input = rewritten(call.input)
    })
  },
}
