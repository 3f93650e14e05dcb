// Choosing a target, and showing it in the status bar.

import * as vscode from 'vscode';
import { configuredTarget, onSettingChange, settings } from '../settings';

const TARGETS = {
  default: 'That of sdfg.toml, or else auto',
  auto: "What the graph's schedules and storage say",
  cpu: 'C++ with OpenMP; also runs GPU and FPGA graphs on the host',
  cuda: 'NVIDIA GPUs',
  hip: 'AMD GPUs',
  xilinx: 'Vitis HLS for Xilinx FPGAs, with an emulation',
  intel: 'OpenCL for Intel FPGAs, with an emulation',
};

/** The current target comes first, so that Enter keeps it. */
export async function pickTarget(title: string): Promise<string | undefined> {
  const current = configuredTarget() ?? 'default';
  const items = Object.entries(TARGETS).map(([label, description]) => ({ label, description }));
  items.sort((a, b) => Number(b.label === current) - Number(a.label === current));
  return (await vscode.window.showQuickPick(items, { title, placeHolder: 'Target' }))?.label;
}

export async function selectTarget(): Promise<void> {
  const target = await pickTarget('Select Target');
  const isGlobal = !vscode.workspace.workspaceFolders;
  if (target) await settings().update('target', target, isGlobal);
}

export function showTarget(context: vscode.ExtensionContext, isGraphActive: () => boolean): void {
  const item = vscode.window.createStatusBarItem('target', vscode.StatusBarAlignment.Right, 101);
  item.name = 'SDFG Target';
  item.command = 'sdfgt.selectTarget';
  item.tooltip = 'Select the target to check, preview, generate and run for';
  const update = (): void => {
    item.text = `$(chip) Target: ${configuredTarget() ?? 'default'}`;
    if (isGraphActive()) item.show();
    else item.hide();
  };
  context.subscriptions.push(
    item,
    onSettingChange('target', update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.window.tabGroups.onDidChangeTabs(update),
    vscode.window.tabGroups.onDidChangeTabGroups(update),
  );
  update();
}
