package report

import (
	"fmt"
	"slices"
	"sync"

	"sluice.example/sluice/rules/wording"
)

// A Language is "en" or "zh". It applies to a report's own words, and rules' messages stay as they were written.
type Language string

// say translates a text of the report, and then fills it in.
func (l Language) say(format string, args ...any) string {
	if translated, ok := chinese()[format]; ok && l == "zh" {
		format = translated
	}
	return fmt.Sprintf(format, args...)
}

// sayIf returns "" unless a condition holds.
func (l Language) sayIf(holds bool, format string, args ...any) string {
	if !holds {
		return ""
	}
	return l.say(format, args...)
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

var quotation = wording.Pattern(`"(?:[^"\\]|\\.)*"|\d+`)

// reason translates one of the engine's own sentences, which may quote a document or give a count. Any other text stays as it is.
func (l Language) reason(text string) string {
	translated, ok := chinese()[quotation().ReplaceAllString(text, "%s")]
	if !ok || l != "zh" {
		return text
	}
	var quoted []any
	for _, match := range quotation().FindAllString(text, -1) {
		quoted = append(quoted, match)
	}
	return fmt.Sprintf(translated, quoted...)
}

// chinese also has the words that only the journals of earlier releases hold.
var chinese = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"Report": "报告", "Stages": "阶段", "Checks": "检查", "Inputs": "输入", "Rules": "范围与规则", "Passed": "通过",
		"Found problems": "发现问题", "Not completed": "未完成", "Skipped": "已跳过",
		"What the author must change": "作者必须修改的内容", "Worth a look": "建议查看", "Missing material": "缺少的材料",
		"Skills overruled": "被任务否决的技能", "To continue": "如何继续", "Stage": "阶段", "Status": "状态", "Attempts": "尝试次数",
		"Wrote": "写入", "Note": "说明", "Rule": "规则", "File": "文件", "Evidence": "证据", "Findings": "问题数", "Reason": "原因",
		"Test": "检查内容", "Role": "用途", "Read at": "读取时间", "Uncommitted": "未提交", "Left out": "未写入的内容",
		"Where each paragraph came from": "各段落的出处", "Paragraph": "段落", "Source": "出处", "the outputs": "各项输出",
		"The job": "任务", "The documents": "文档", "Model calls": "模型调用", "Prompt tokens": "输入 token",
		"Output tokens": "输出 token", "Model time": "模型用时", "Attempt %d": "第 %d 次尝试", "Checked as it stood": "按现状检查",
		"line %d": "第 %d 行", "error": "错误", "warning": "警告", "info": "提示",
		"The documents' verdict is **%s**.": "文档结论：**%s**。", "Checks made: %d.": "共检查 %d 项。", "yes": "是", "no": "否",
		"gate": "关卡", "observe": "仅记录", "finished": "已完成", "failed": "未通过", "incomplete": "未完成",
		"waiting": "等待人工确认", "passed": "通过", "pending": "未开始", "skipped": "已跳过", "stale": "已过期", "pass": "通过",
		"fail": "有问题", "reference": "参考资料", "template": "模板", "skill": "技能", "opened": "模型读取", "checked": "被检查",
		"Calls: %d. Tokens: %d in, %d out.": "调用 %d 次，输入 %d、输出 %d 个 token。",

		"Models: %s.": "模型：%s。", "Git revision: %s.": "Git 版本：%s。",
		"The workspace has no git revision.": "工作区没有 Git 版本。", "approved by a person": "已由人工批准",
		"reused from an earlier run": "沿用先前的运行结果", "no findings": "未发现问题", "%d more": "另有 %d 条",
		"Hidden by the baseline": "被基线隐藏", "%d hidden by the baseline": "%d 条被基线隐藏",
		"%d switched off by comments": "%d 条被注释关闭", "stage %s did not get to it": "阶段 %s 尚未运行此规则",
		"Basis: %s.": "依据：%s。", "Suggestion: %s": "建议：%s", "Nothing is left to do.": "没有待办事项。",

		"The job is **%s**. The documents' verdict is **%s**.":             "任务：**%s**。文档结论：**%s**。",
		"A pass vouches for the rules below, and for nothing else.":        "“通过”只表示符合下列规则，不代表其他任何保证。",
		"Run at %s. Model calls: %d, with %d prompt and %d output tokens.": "运行时间 %s。模型调用 %d 次，输入 %d、输出 %d 个 token。",
		"%s; its results describe the older version":                       "%s；其结果针对的是旧版本",
		"%d unknown until the site is built":                               "%d 个链接须构建站点后才能确定",
		"Stage %s is stale: `sluice run` brings it up to date.":            "阶段 %s 已过期：运行 `sluice run` 即可更新。",
		"Stage %s has not run: `sluice run` starts it.":                    "阶段 %s 尚未运行：请运行 `sluice run`。",

		"Stage %s did not pass. Mend its files or its task, then `sluice run` tries again.": "阶段 %s 未通过。请修改文件或任务，然后运行 `sluice run` 重试。",
		"Stage %s did not finish. Remove the cause, then `sluice run` resumes it.":          "阶段 %s 未完成。排除原因后，运行 `sluice run` 继续。",
		"Checks not completed: %d. Remove the cause, then `sluice run` makes them again.":   "有 %d 项检查未完成。排除原因后，运行 `sluice run` 重新检查。",
		"Problems for the author to mend: %d. Then `sluice run` checks again.":              "有 %d 个问题需要作者修改。之后运行 `sluice run` 重新检查。",

		"Read %s, then run `sluice approve %s`, or `sluice reject %[2]s -m MESSAGE`.": "" +
			"请阅读 %s，然后运行 `sluice approve %s` 或 `sluice reject %[2]s -m 意见`。",

		"Task": "任务", "Goal": "目标", "Allowed operations": "允许的操作", "Stop conditions": "停止条件",
		"only checks, and writes nothing": "只做检查，不写入任何文件", "may write %s": "可以写入 %s",
		"has the tools %s": "可用工具：%s", "runs %s": "运行命令 %s", "%s stops after %d attempts.": "%s 最多尝试 %d 次。",
		"%s stops after %d model calls.": "%s 最多调用模型 %d 次。", "%s waits for a person.": "%s 需要人工确认。",
		"The run stops after %v.": "运行最长 %v。", "The run stops after %d tokens.": "运行最多使用 %d 个 token。",

		"The run is finished when every stage has passed its gate.": "所有阶段都通过关卡，运行即告完成。",

		"It stops when a gate still fails, or when a checker or the model cannot do its job.": "关卡始终不通过，或检查器、模型无法工作时，运行停止。",

		"Sentences to check": "需要核对的句子", "Notes": "说明", "Repairs": "已做的修改", "Repair": "修改", "Before": "修改前",
		"After": "修改后", "The run": "运行情况", "on purpose": "有意略去", "supported": "有依据", "contradicted": "与资料矛盾",
		"unverifiable": "无法核实", "no claim": "不是陈述", "unchecked": "未核对", "edited": "人工修改", "rewritten": "改写",
		"quoted": "引用原文", "dropped": "删除", "withheld": "按要求略去", "moved": "移动", "added": "补充", "cut": "删减",
		"reshaped": "调整格式", "replaced": "替换", "redrafted": "重写全文", "revised": "按意见修改", "restored": "恢复人工修改",
		"Withheld from the writer": "未向写作模型提供的内容", "Subject": "主题", "Text": "内容",
		"Nothing was found on it": "没有找到相关内容", "the figure %s is not in the sources": "资料中没有数字 %s",
		"the code %s is not in the sources": "资料中没有代码 %s", "the name %s is not in the sources": "资料中没有名称 %s",
		"the date %s is not in the sources": "资料中没有日期 %s", "the address %s is not in the sources": "资料中没有地址 %s",
		"the value %s is not in the sources": "资料中没有取值 %s", "the flag %s is not in the sources": "资料中没有选项 %s",
		"the quotation %s is not in the sources": "资料中没有引文 %s", "its source does not say %s": "出处没有说 %s",
		"it leaves out the condition %s": "它漏掉了条件 %s", "flagged": "有出入", "accepted": "已认可", "The source has": "出处是",
		"the line %s is not in the sources": "资料中没有这一行：%s", "it has %s where its source has %s": "句中是 %s，而出处是 %s",
		"few of its words are in the sources": "它的用词大多不见于资料",
		"Add a source for it, or remove it":   "请补充出处，或删去这句话",

		"The model could not say what the task leaves out":                "模型未能判断任务要求略去什么",
		"No sentence is in doubt. That does not prove that each is true.": "没有存疑的句子，但这不能证明每句话都属实。",
		"The task asks for this, and the document lacks it: %s":           "任务有这项要求，文档没有做到：%s",
		"its source does not have the condition %s":                       "出处没有 %s 这个条件",
		"the judge doubts that the sources support it":                    "评审模型怀疑资料不支持这句话",
		"no judge read its sentences, since an outside client wrote it":   "它由外部客户端写成，因此没有评审模型逐句核对",
		"it quoted nothing from %s of those parts":                        "其中有 %s 部分，模型没有摘出任何句子",
		"the model finds that the sources do not support it":              "模型认为资料不支持这句话",
		"the model is unsure that the sources support it":                 "模型不确定资料是否支持这句话",
		"Say what the source says, or give a better source":               "请按资料改写，或给出更好的出处",

		"Choose a sentence, or move with the arrow keys, and its source lines light up.":        "点选一个句子，或用方向键移动，它的出处就会高亮。",
		"it is not in its sources' language, so only figures, code and addresses were compared": "它与资料的语言不同，因此只比对了数字、代码和地址",
		"%s more of its sentences have many words of the model's own, which the report marks":   "另有 %s 个句子含有较多模型自己的用词，报告中已标出",
		"the server gives no log-probabilities, so the scores use the model's plain yes or no":  "服务器不提供对数概率，因此评分只用了模型的“是”或“否”",

		checkSentences: "" +
			"有 %d 个句子需要核对。运行 `sluice report --format html > report.html` 可以对照出处查看，运行 `sluice approve 阶段名` 即表示认可。",
		"the references do not fit the model's context, so it read them in %s parts, and wrote from %s of their %s sentences": "" +
			"参考资料超出模型的上下文长度，因此分 %s 部分读完，写作时用了其中 %s 句（共 %s 句）",
		"Underlined words are not in the nearest source sentences. Above them stand the source's own.": "" +
			"带下划线的词不见于最接近的出处，上方的小字是出处的原词。",
		"the references do not fit the model's context, so each section was written from only the nearest passages": "" +
			"参考资料超出模型的上下文长度，因此每一节只依据最相关的片段写成",
	}
})
